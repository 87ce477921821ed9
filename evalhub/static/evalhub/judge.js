// The judge's page. It calls an answer saved only when the server has said so.
import { element, passage } from "./elements.js";
import { deliver, drafts, request } from "./outbox.js";
import { PREFERENCES, widgets } from "./widgets.js";

const RESTING = {
  finished: "Thank you. There is nothing more for you to judge right now.",
  draft: "This campaign has not started yet. Please come back later.",
  paused: "This campaign is paused. Your answers are saved; please come back later.",
  closed: "This campaign is closed. Thank you.",
};
// The second tap of a double tap must not reach an item that nobody has read. So an item stays
// until the taps have stopped, and the next takes none before anyone could have reacted to it.
const DOUBLE_TAP_MS = 350;
const REACTION_MS = 250;
const part = (id) => document.getElementById(id);
let reply, draft, widget, shownAt, settling;
let busy = false;
let pressedAt = -Infinity;

async function tapsHaveStopped() {
  const remaining = () => pressedAt + DOUBLE_TAP_MS - performance.now();
  while (remaining() > 0) await new Promise((resolve) => setTimeout(resolve, remaining()));
}

function ignoreTaps(duration) {
  document.body.classList.add("settling");
  clearTimeout(settling);
  settling = setTimeout(() => document.body.classList.remove("settling"), duration);
}

function setBusy(value) {
  busy = value;
  part("item").ariaBusy = String(value);
  part("item").inert = part("extras").inert = false;
}

const waiting = (words) => () => {
  part("message").textContent = `No connection. ${words}`;
  part("item").inert = part("extras").inert = true;
};
const waitingToSend = waiting("Your answer is kept here, and will be sent when it is back.");
const look = (sequence) => request(sequence ? `?sequence=${sequence}` : "", waiting("Trying again…"));

// Sends what is waiting to be sent, and shows what follows `answer`, or else the item of that
// `sequence`. After a refusal it shows the item that was refused.
async function exchange({ answer, sequence }) {
  if (busy) return;
  setBusy(true);
  const outcomes = await deliver(answer, waitingToSend);
  const refused = outcomes.findLast((one) => one.reply.detail);
  const replies = outcomes.map((one) => one.reply);
  const isMistake = answer && refused === outcomes.at(-1) && !refused.reply.conflict;
  if (!isMistake && (refused || !answer)) replies.push(await look(refused?.sequence ?? sequence));
  const received = replies.at(-1);
  const stays = answer?.stay && !refused && received.item;
  if (!stays) await tapsHaveStopped();
  setBusy(false);
  const messages = new Set(replies.map((one) => one.detail ?? one.notice ?? ""));
  part("message").textContent = [...messages].join(" ").trim();
  if (stays) reply = received;
  else if (!received.detail) show(received);
  else if (!reply) part("question").textContent = "This page could not be opened.";
  if (reply) showState(answer && !refused && !received.notice ? answer : null);
}

function send(more = {}) {
  const seconds = (performance.now() - shownAt) / 1000;
  exchange({ answer: { ...draft, skip: false, stay: false, ...more, saved: reply.item.saved, seconds } });
}

function show(received) {
  reply = received;
  const { item, latest, done, left, total } = reply;
  part("question").textContent = item?.question ?? RESTING[reply.status];
  part("extras").hidden = !item;
  part("back").hidden = (item ? item.sequence : latest + 1) < 2;
  part("progress").hidden = !item;
  part("progress").value = item ? done / total : 0;
  part("count").textContent = item ? `${item.number} of ${left ? "about " : ""}${total}` : `${done} done`;
  widget = null;
  part("item").replaceChildren();
  if (item) showItem(item);
  part("context").hidden = !part("item").querySelector(".context");
  part("question").focus();
  scrollTo(0, 0);
  shownAt = performance.now();
  ignoreTaps(REACTION_MS);
}

function showItem(item) {
  const unchanged = { sequence: item.sequence, scores: [], spans: [], comment: "", ...structuredClone(item.answer) };
  draft = drafts.get(item.sequence) ?? unchanged;
  widget = widgets[item.widget](item, draft, { changed, send, moved: () => ignoreTaps(DOUBLE_TAP_MS) });
  const guides = ["source", "reference"].filter((side) => item[side]);
  const sections = guides.map((side) => passage(side === "source" ? "Original" : "Reference", item[side], side, item.codes?.[side]));
  part("item").className = item.translations.length > 1 ? "side-by-side" : "";
  part("item").append(...(sections.length ? [element("div", { className: "guides" }, ...sections)] : []), ...widget.nodes);
  part("comment").value = draft.comment;
  part("keys").textContent = `Keys: ${widget.keys} B goes back${item.answer ? ", and K keeps your answer" : ""}.`;
}

function changed() {
  if (busy) return;
  drafts.keep({ ...draft, revises: isChanged() && reply.item.number });
  showState(null);
}

// The part of an answer that the judge sets. The server works out the score of a preference, and of MQM.
function rating(item, { scores, choice, spans }) {
  const given = { pair: choice ?? null, mqm: null }[item.widget];
  const marks = spans.map(({ start, end, severity, category }) => [start, end, severity, category]);
  return JSON.stringify([given === undefined ? scores : given, marks]);
}

const ratingChanged = ({ item }) => rating(item, draft) !== rating(item, item.answer);

const isChanged = () => Boolean(reply.item?.answer) && (ratingChanged(reply) || draft.comment.trim() !== reply.item.answer.comment);

function inWords({ widget: kind, answer: { scores, choice, spans } }) {
  const errors = spans.length === 1 ? "1 error" : `${spans.length || "no"} errors`;
  if (!scores.length) return "skipped";
  return { pair: PREFERENCES[choice]?.toLowerCase(), mqm: errors, spans: `${scores[0]}, with ${errors}` }[kind] ?? scores.join(", ");
}

function showState(justSaved) {
  const { item, latest } = reply;
  const isAnswered = Boolean(item?.answer);
  const unsaved = isChanged();
  let words = "";
  if (isAnswered) words = `Saved${item.late ? ", but too late to count" : ""}: ${inWords(item)}.`;
  else if (justSaved) words = justSaved.skip ? "The last one is skipped." : "Your last answer is saved.";
  part("saved").textContent = unsaved ? `${words} Your change is not saved yet.` : words;
  part("notes").classList.toggle("answered", isAnswered);
  part("notes").classList.toggle("changed", unsaved);
  part("save").hidden = !unsaved;
  part("forward").hidden = !isAnswered;
  part("forward").textContent = unsaved ? "Keep my answer as it was" : "Keep my answer";
  part("latest").hidden = !isAnswered || unsaved || item.sequence + 1 >= latest;
  remindOfChangesElsewhere();
}

function remindOfChangesElsewhere() {
  const waiting = drafts.revisions().find(({ sequence }) => sequence !== reply.item?.sequence && sequence <= reply.latest);
  part("elsewhere").hidden = !waiting;
  if (!waiting) return;
  const [words, button] = part("elsewhere").children;
  words.textContent = `Your change to item ${waiting.revises} is not saved.`;
  button.onclick = () => exchange({ sequence: waiting.sequence });
}

part("back").onclick = () => exchange({ sequence: reply.item ? reply.item.sequence - 1 : reply.latest });
part("latest").onclick = () => exchange({});
part("skip").onclick = () => send({ skip: true });
part("save").onclick = () => send({ skip: !reply.item.answer.scores.length && !ratingChanged(reply) });
part("forward").onclick = () => {
  drafts.drop(reply.item.sequence);
  exchange({ sequence: reply.item.sequence + 1 });
};
part("comment").oninput = ({ target }) => {
  draft.comment = target.value;
  changed();
};

document.addEventListener("pointerdown", () => (pressedAt = performance.now()));
document.addEventListener("click", (event) => busy && event.stopPropagation(), { capture: true });
document.addEventListener("keydown", (event) => {
  if (event.target.matches("textarea, select") || event.ctrlKey || event.metaKey || event.altKey) return;
  if (!event.repeat) pressedAt = performance.now();
  if (busy || event.repeat || (event.key === "Enter" && event.target.matches("button, [role=button]"))) return;
  const button = { b: part("back"), k: part("forward") }[event.key.toLowerCase()];
  if (button?.hidden === false) button.click();
  else if (widget?.press(event.key)) event.preventDefault();
});

// Items come back to the pool, and campaigns resume, while a judge is waiting.
setInterval(async () => {
  if (!reply || reply.item || busy || document.hidden || reply.status === "closed") return;
  const received = await request("", () => {});
  if (!received.item || reply.item || busy) return;
  show(received);
  showState(null);
}, 30000);

exchange({});
