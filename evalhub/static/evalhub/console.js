// Filters apply as they are changed.
document.addEventListener("change", ({ target }) => {
  const form = target.closest("form.filters");
  if (!form) return;
  const dependent = form.elements[target.dataset.clears];
  if (dependent) dependent.value = "";
  form.submit();
});

document.addEventListener("click", (event) => {
  const { target } = event;
  if (target.dataset.confirm && !confirm(target.dataset.confirm)) event.preventDefault();
  if (target.matches("[data-copy]")) copyFieldBefore(target);
});

// The newer clipboard API is missing on a site that is served without HTTPS.
function copyFieldBefore(button) {
  button.previousElementSibling.select();
  button.textContent = document.execCommand("copy") ? "Copied" : "Press Ctrl+C";
  setTimeout(() => (button.textContent = "Copy"), 2000);
}

// A page that shows an unfinished job or an open campaign keeps itself up to date.
async function followJobs() {
  if (document.querySelector("[data-unfinished], [data-live]") && !document.hidden) {
    const fresh = await freshContent().catch(() => null);
    if (fresh) {
      update(document.getElementById("content"), fresh);
      showTradeOff();
    }
  }
  followLater();
}

async function freshContent() {
  const reply = await fetch(location.href);
  if (!reply.ok || reply.redirected) return null;
  return new DOMParser().parseFromString(await reply.text(), "text/html").getElementById("content");
}

// The page is changed in place, so that a control keeps its value, its focus and its open list.
const CONTROLS = "input:not([type=hidden]), select, option, textarea, button, details";
const SET_BY_THE_USER = { INPUT: ["value", "checked"], OPTION: ["selected"], DETAILS: ["open"] };
// The theme's scripts set these elements' attributes, such as whether a panel is shown, and wrap what scrolls.
const THEME_DIRECTIVE = /^(x-|:|data-simplebar$)/;

function update(shown, fresh) {
  if (shown.isEqualNode(fresh)) return;
  if (!(shown instanceof Element)) {
    shown.nodeValue = fresh.nodeValue;
    return;
  }
  if (!fresh.getAttributeNames().some((name) => THEME_DIRECTIVE.test(name))) updateAttributes(shown, fresh);
  const scroller = shown.matches("[data-simplebar]") && shown.querySelector(".simplebar-content");
  if (!shown.matches("textarea:not([readonly])")) updateChildren(scroller || shown, fresh);
}

function updateAttributes(shown, fresh) {
  const isUsers = shown.matches(CONTROLS) && !shown.readOnly;
  const kept = (isUsers && SET_BY_THE_USER[shown.nodeName]) || [];
  for (const name of new Set([...shown.getAttributeNames(), ...fresh.getAttributeNames()])) {
    const value = fresh.getAttribute(name);
    if (kept.includes(name) || value === shown.getAttribute(name)) continue;
    if (value === null) shown.removeAttribute(name);
    else shown.setAttribute(name, value);
  }
}

function updateChildren(shown, fresh) {
  const pairs = pairUp([...shown.childNodes], [...fresh.childNodes]);
  const staying = new Set(pairs.map(([old]) => old));
  for (const child of [...shown.childNodes]) if (!staying.has(child)) child.remove();
  let next = shown.firstChild;
  for (const [old, child] of pairs) {
    if (old === next) next = next.nextSibling;
    else shown.insertBefore(old ?? document.importNode(child, true), next);
    if (old) update(old, child);
  }
}

// A node with controls is paired with the one that has the same controls. Another takes the next
// node of its kind, but never one beyond such a pair, since moving a control would drop its focus.
function pairUp(shown, fresh) {
  const controls = new Map([...shown, ...fresh].map((node) => [node, controlsIn(node)]));
  const taken = new Set();
  let position = 0;
  return fresh.map((child) => {
    const wanted = controls.get(child);
    const isSame = (old) => old.nodeName === child.nodeName && !taken.has(old);
    const old = wanted.length
      ? shown.find((one) => isSame(one) && controls.get(one).some((key) => wanted.includes(key)))
      : shown.slice(position, position + 1).find((one) => isSame(one) && !controls.get(one).length);
    if (old) {
      taken.add(old);
      position = shown.indexOf(old) + 1;
    }
    return [old, child];
  });
}

function controlsIn(node) {
  if (!(node instanceof Element)) return [];
  return [node, ...node.querySelectorAll(CONTROLS)].filter((one) => one.matches(CONTROLS)).map(identityOf);
}

// Hidden fields tell one row's form from the next. The token among them changes on every request.
function identityOf(control) {
  if (control.matches("details")) return control.querySelector("summary")?.textContent.replace(/\d/g, "");
  const form = control.closest("form");
  const hidden = [...form?.querySelectorAll("[type=hidden]:not([name=csrfmiddlewaretoken])") ?? []];
  const isChoice = control.matches("option, button, [type=checkbox], [type=radio]");
  return JSON.stringify([
    control.nodeName,
    control.name || control.id,
    isChoice && control.value,
    control.getAttribute("formaction") ?? form?.getAttribute("action"),
    hidden.map((field) => field.value),
  ]);
}

const followLater = () => setTimeout(followJobs, document.querySelector("[data-live]") ? 15000 : 1000);
document.addEventListener("DOMContentLoaded", followLater);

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
