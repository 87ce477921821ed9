// One small widget for each kind of answer. Each gives its nodes, a line on its keys, and a key handler.
import { element, translation } from "./elements.js";
import { errorMarker } from "./marking.js";

export const PREFERENCES = { first: "The first is better", second: "The second is better", tie: "About the same" };

function choices(ariaLabel, options, chosen, choose) {
  const buttons = options.map(({ value, label, words }) =>
    element("button", { ariaPressed: String(value === chosen), onclick: () => choose(value) }, element("b", {}, label), ` ${words}`));
  const className = options[0].words ? "choices" : "choices bare";
  const node = element("div", { className, role: "group", ariaLabel }, ...buttons);
  const mark = (value) => buttons.forEach((button, index) => (button.ariaPressed = String(options[index].value === value)));
  return { node, mark };
}

function scale(item, draft, { changed, send, moved }) {
  const count = item.translations.length;
  const values = Array.from({ length: item.high - item.low + 1 }, (_, index) => item.low + index);
  const ownKeys = item.low >= 0 && item.high <= 9;
  const options = values.map((value, index) => ({
    value,
    label: String(value),
    key: String(ownKeys ? value : (index + 1) % 10),
    words: item.anchors[index] ?? "",
  }));
  const unrated = () => item.translations.findIndex((_, panel) => typeof draft.scores[panel] !== "number");
  const isRevision = count > 1 && item.answer?.scores.length > 0;
  let current = Math.max(unrated(), 0);
  const title = (panel) => (count > 1 ? `Version ${panel + 1}` : "Translation");
  const groups = item.translations.map((_, panel) => choices(title(panel), options, draft.scores[panel], (value) => rate(panel, value)));
  const nodes = item.translations.map((_, panel) => translation(title(panel), item, panel));
  nodes.forEach((node, panel) => node.append(groups[panel].node));
  const point = () => count > 1 && nodes.forEach((node, panel) => node.classList.toggle("current", panel === current));

  // Each revised score of several is saved at once, and the item stays for the others.
  function rate(panel, value) {
    draft.scores[panel] = value;
    groups[panel].mark(value);
    const missing = unrated();
    current = missing < 0 ? (panel + 1) % count : missing;
    point();
    if (missing < 0) return send({ stay: isRevision });
    changed();
    Object.assign(nodes[current], { tabIndex: -1 }).focus();
    moved();
  }

  function press(key) {
    const option = options.find((one) => one.key === key);
    if (option) rate(current, option.value);
    return option;
  }

  point();
  const lastKey = options.at(-1).key;
  const keys = ownKeys ? `${item.low} to ${item.high} rate.` : `1 gives ${item.low}, and so on to ${lastKey}, which gives ${item.high}.`;
  return { nodes, press, keys };
}

function pair(item, draft, { send }) {
  const options = Object.entries(PREFERENCES).map(([value, words], index) => ({ value, words, label: String(index + 1) }));
  const group = choices("Preference", options, draft.choice, choose);
  const texts = item.translations.map((_, panel) => translation(["First", "Second"][panel], item, panel));

  function choose(choice) {
    draft.choice = choice;
    group.mark(choice);
    send();
  }

  function press(key) {
    const option = options.find((one) => one.label === key);
    if (option) choose(option.value);
    return option;
  }

  return { nodes: [...texts, group.node], press, keys: "1, 2 or 3 choose." };
}

function nextButton(send) {
  return element("button", { className: "primary", onclick: () => send() }, "Next");
}

// A slider that has not been touched gives no score, so that its starting point is never recorded.
function scoreSlider(item, draft, { changed }) {
  const input = element("input", { type: "range", min: item.low, max: item.high, ariaLabel: "Score" });
  const shown = element("output");
  let typed = "";

  function set(value) {
    draft.scores = value === undefined ? [] : [value];
    input.value = value ?? (item.low + item.high) / 2;
    input.className = value === undefined ? "untouched" : "";
    shown.textContent = value ?? "No score yet";
  }

  function press(key) {
    if (!/^\d$/.test(key)) return false;
    typed = Number(typed + key) <= item.high ? typed + key : key;
    set(Math.max(Number(typed), item.low));
    changed();
    return true;
  }

  // A touch on the thumb moves nothing, and so fires neither input nor click.
  input.oninput = input.onpointerup = () => {
    typed = "";
    set(Number(input.value));
    changed();
  };
  set(draft.scores[0]);
  const anchors = element("div", { className: "anchors" }, ...item.anchors.map((words) => element("span", {}, words)));
  return { node: element("div", { className: "slider" }, shown, input, anchors), press };
}

function confirmed(nodes, score, keys, { send }) {
  const press = (key) => (key === "Enter" ? send() ?? true : score?.press(key));
  return { nodes: [...nodes, ...(score ? [score.node] : []), nextButton(send)], press, keys };
}

const MARKING_KEYS = "Tab reaches the words, arrows move, Space marks.";
export const widgets = {
  scale,
  pair,
  slider: (item, draft, page) =>
    confirmed([translation("Translation", item, 0)], scoreSlider(item, draft, page), "type a score, then Enter.", page),
  spans: (item, draft, page) =>
    confirmed([errorMarker(item, draft, page)], scoreSlider(item, draft, page), `${MARKING_KEYS} Type a score.`, page),
  mqm: (item, draft, page) => confirmed([errorMarker(item, draft, page)], null, MARKING_KEYS, page),
};
