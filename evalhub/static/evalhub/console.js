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
      showTradeOff();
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

// The threshold's slider says what it would accept, before anything is saved.
function showTradeOff() {
  const form = document.getElementById("trade-off");
  if (!form) return;
  const point = JSON.parse(form.querySelector("#trade-off-points").textContent)[form.elements.top.value - 1];
  const output = form.querySelector("output");
  const quality = point.quality === null ? "too few held-out documents are as good to say how they do"
    : `expect a mean ${output.dataset.label} of ${point.quality.toFixed(2)}`;
  output.textContent = `Top ${point.top}%: ${point.accepted.toLocaleString("en")} accepted, predicted ${point.threshold.toFixed(2)} or better; ${quality}.`;
  const marker = form.querySelector(".marker");
  if (!marker) return;
  const x = +marker.dataset.left + (marker.dataset.right - marker.dataset.left) * point.top / 100;
  for (const end of ["x1", "x2"]) marker.setAttribute(end, x);
}
document.addEventListener("input", showTradeOff);
document.addEventListener("DOMContentLoaded", showTradeOff);
