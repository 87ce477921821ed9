// The judge's page. The draft of an answer stays in this browser until the server has acknowledged it.
import { element, passage, widgets } from "./widgets.js";

const endpoint = `${location.pathname}work/`;
const storageKey = `evalhub ${location.pathname}`;
const RESTING = {
  finished: "Thank you. There is nothing more for you to judge right now.",
  draft: "This campaign has not started yet. Please come back later.",
  paused: "This campaign is paused. Your answers are saved; please come back later.",
  closed: "This campaign is closed. Thank you.",
};
const part = (id) => document.getElementById(id);
let reply, draft, widget, shownAt;
let busy = false;

function remember() {
  try { localStorage.setItem(storageKey, JSON.stringify(draft)); } catch { /* storage may be turned off */ }
}

function remembered() {
  try { return JSON.parse(localStorage.getItem(storageKey)); } catch { return null; }
}

// Tries until the server answers. Sending an answer twice is harmless.
async function request(query, answer) {
  for (let pause = 500; ; pause = Math.min(2 * pause, 5000)) {
    try {
      const sent = answer ? { method: "POST", body: JSON.stringify(answer) } : {};
      const response = await fetch(endpoint + query, { ...sent, signal: AbortSignal.timeout(20000) });
      if (response.status < 500) return await response.json();
    } catch { /* no connection */ }
    part("message").textContent = "No connection. Your answer is kept here, and will be sent when it is back.";
    await new Promise((resolve) => setTimeout(resolve, pause));
  }
}

async function exchange(query, answer) {
  if (busy) return false;
  busy = true;
  part("item").ariaBusy = "true";
  const received = await request(query, answer);
  busy = false;
  part("item").ariaBusy = "false";
  if (answer) {
    draft = received.detail ? Object.assign(answer, { unsent: false, skip: false }) : null;
    remember();
  }
  part("message").textContent = received.detail ?? "";
  if (!received.detail) show(received);
  return !received.detail;
}

function send(more = {}) {
  if (busy) return;
  Object.assign(draft, more, { unsent: true, seconds: (performance.now() - shownAt) / 1000 });
  remember();
  exchange("", draft);
}

function show(received) {
  reply = received;
  const { item, latest = 0, left = 0 } = reply;
  part("question").textContent = item?.question ?? RESTING[reply.status];
  part("extras").hidden = !item;
  part("back").hidden = (item ? item.sequence : latest + 1) < 2;
  const done = item ? item.sequence - 1 : latest;
  const total = Math.max(latest + left, 1);
  part("progress").value = done / total;
  part("count").textContent = item ? `${item.sequence} of about ${total}` : `${done} done`;
  widget = null;
  part("item").replaceChildren();
  if (item) showItem(item);
  part("question").focus();
  shownAt = performance.now();
}

function showItem(item) {
  const kept = remembered();
  const fresh = { sequence: item.sequence, scores: [], spans: [], comment: "", ...item.answer };
  draft = kept?.sequence === item.sequence ? kept : fresh;
  widget = widgets[item.widget](item, draft, { changed: remember, send });
  const guides = ["source", "reference"].filter((side) => item[side]);
  const sections = guides.map((side) => passage(side === "source" ? "Original" : "Reference", item[side], side));
  part("item").className = item.translations.length > 1 ? "side-by-side" : "";
  part("item").append(...(sections.length ? [element("div", { className: "guides" }, ...sections)] : []), ...widget.nodes);
  part("comment").value = draft.comment;
  part("forward").hidden = !item.answer;
  part("keys").textContent = `Keys: ${widget.keys} B goes back.`;
}

const goBack = () => part("back").hidden || exchange(`?sequence=${reply.item ? reply.item.sequence - 1 : reply.latest}`);

part("back").onclick = goBack;
part("skip").onclick = () => send({ skip: true });
part("forward").onclick = () => {
  const commented = draft.comment !== reply.item.answer.comment && draft.scores.length;
  return commented ? send() : exchange(`?sequence=${reply.item.sequence + 1}`);
};
part("comment").oninput = ({ target }) => {
  draft.comment = target.value;
  remember();
};

document.addEventListener("keydown", (event) => {
  const typing = event.target.matches("textarea, select");
  if (typing || busy || event.repeat || event.ctrlKey || event.metaKey || event.altKey) return;
  if (event.key.toLowerCase() === "b") goBack();
  else if (event.key === "Enter" && event.target.matches("button, [role=button]")) return;
  else if (widget?.press(event.key)) event.preventDefault();
});

// Items come back to the pool, and campaigns resume, while a judge is waiting.
setInterval(async () => {
  if (!reply || reply.item || busy || document.hidden || reply.status === "closed") return;
  const received = await request("");
  if (received.item && !reply.item) show(received);
}, 30000);

const unsent = remembered()?.unsent && remembered();
if (!(unsent && (await exchange("", unsent)))) {
  const refusal = part("message").textContent;
  await exchange("");
  part("message").textContent ||= refusal;
}
