// The upload pages: a preview, and a refusal that leaves the chosen files and columns as they are.

// An upload is previewed as soon as its file is chosen, unless sending it twice would be slow.
const PREVIEWED_UNASKED_BYTES = 20e6;
const form = document.querySelector("form.upload");
const panel = form.querySelector("#preview");
let latestPreview = 0;
// Until a column is changed, the server goes by the headings, and no choice is sent.
let columnsChosen = false;

function send(purpose) {
  const body = new FormData(form);
  body.set(purpose, "yes");
  if (columnsChosen) for (const choice of columnChoices()) body.append("columns", choice);
  return fetch(location.href, { method: "POST", body }).catch(() => null);
}

function columnChoices() {
  return Array.from(form.querySelectorAll("[data-column]"), ({ value }) => {
    const [role, column] = value.split("=");
    const version = form.querySelector(`[data-version="${column}"]`)?.value.trim();
    return role === "translation" && version ? `translation:${version}=${column}` : value;
  });
}

async function preview() {
  const mine = ++latestPreview;
  const reply = await send("preview");
  const fragment = reply?.ok && !reply.redirected ? await reply.text() : null;
  if (mine !== latestPreview) return;
  if (fragment === null) return refuse(["The preview could not be made."]);
  const fresh = Object.assign(document.createElement("div"), { innerHTML: fragment });
  // A refusal that comes before the columns are read must not take the user's choices away.
  const columns = panel.querySelector("fieldset");
  if (columnsChosen && columns && !fresh.querySelector("fieldset")) fresh.append(columns);
  panel.replaceChildren(...fresh.childNodes);
}

function previewIfSmall() {
  const files = [...form.querySelectorAll("[type=file]")].flatMap((input) => [...input.files]);
  const bytes = files.reduce((sum, file) => sum + file.size, 0);
  if (panel && files.length && bytes < PREVIEWED_UNASKED_BYTES) preview();
}

function refuse(problems) {
  const lines = problems.map((textContent) => Object.assign(document.createElement("p"), { className: "callout worse", role: "alert", textContent }));
  form.querySelector("#refusals").replaceChildren(...lines);
  lines[0]?.scrollIntoView({ block: "center" });
}

async function store(event) {
  event.preventDefault();
  const button = form.querySelector("button.primary");
  if (button.disabled) return;
  button.disabled = true;
  refuse([]);
  const reply = await send("in_place");
  const outcome = await reply?.json().catch(() => null);
  if (outcome?.location) return location.assign(outcome.location);
  button.disabled = false;
  refuse(outcome?.problems ?? [failureOf(reply)]);
  if (outcome) previewIfSmall();
}

function failureOf(reply) {
  if (!reply) return "The server could not be reached, or a chosen file has changed. Choose it again, and try once more.";
  if (reply.redirected) return "You have been signed out. Sign in in another tab, and try again.";
  return reply.status === 413 ? "The upload is larger than the limit." : `The upload failed, with status ${reply.status}.`;
}

form.addEventListener("change", ({ target }) => {
  if (target.matches("[data-column], [data-version]")) columnsChosen = true;
  if (target.matches("[type=file][name=file], [name=source], [name=references], [name=sheet], [name=format]")) {
    columnsChosen = false;
    panel?.replaceChildren();
  }
  previewIfSmall();
});
form.addEventListener("submit", store);
form.querySelector("[data-preview]")?.addEventListener("click", preview);
// Coming back by the browser's Back button restores the page as it was left.
addEventListener("pageshow", () => (form.querySelector("button.primary").disabled = false));
