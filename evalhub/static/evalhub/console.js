// Filters apply as they are changed.
document.addEventListener("change", ({ target }) => {
  const form = target.closest("form.filters");
  if (!form) return;
  const dependent = form.elements[target.dataset.clears];
  if (dependent) dependent.value = "";
  form.submit();
});

// A page that shows an unfinished job or an open campaign keeps itself up to date, unless it is in use.
async function followJobs() {
  const inUse = document.querySelector("#content :is(input:focus, details[open])");
  if (document.querySelector("[data-unfinished], [data-live]") && !document.hidden && !inUse) {
    const reply = await fetch(location.href).catch(() => null);
    if (reply?.ok) {
      const fresh = new DOMParser().parseFromString(await reply.text(), "text/html");
      const content = fresh.getElementById("content");
      if (content) document.getElementById("content").replaceWith(content);
    }
  }
  followLater();
}
const followLater = () => setTimeout(followJobs, document.querySelector("[data-live]") ? 15000 : 1000);
document.addEventListener("DOMContentLoaded", followLater);

// An upload is previewed as soon as its file is chosen, unless sending it twice would be slow.
const PREVIEWED_UNASKED_BYTES = 20e6;
let latestPreview = 0;

async function preview(form) {
  const panel = form.querySelector("#preview");
  const body = new FormData(form);
  const mine = ++latestPreview;
  body.set("preview", "yes");
  const reply = await fetch(location.href, { method: "POST", body }).catch(() => null);
  const fragment = reply?.ok && !reply.redirected ? await reply.text() : null;
  if (mine !== latestPreview) return;
  if (fragment === null) panel.textContent = "The preview could not be made.";
  else panel.innerHTML = fragment;
  if (body.has("columns")) keepColumnChoices(form);
}

// Until one list is changed, the server goes by the headings, and none of the lists is sent.
function keepColumnChoices(form) {
  for (const list of form.querySelectorAll("[data-column]")) list.name = "columns";
}

document.addEventListener("change", ({ target }) => {
  const form = target.closest("form.upload");
  if (!form) return;
  if (target.matches("[data-column]")) keepColumnChoices(form);
  if (target.matches("[type=file], [name=sheet], [name=format]")) form.querySelector("#preview").replaceChildren();
  const files = [...form.querySelectorAll("[type=file]")].flatMap((input) => [...input.files]);
  const bytes = files.reduce((sum, file) => sum + file.size, 0);
  if (files.length && bytes < PREVIEWED_UNASKED_BYTES) preview(form);
});

document.addEventListener("click", ({ target }) => {
  if (target.matches("[data-preview]")) preview(target.form);
});
