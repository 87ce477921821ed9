// One small widget for each kind of answer. Each gives its nodes, a line on its keys, and a key handler.
// Users' text only ever goes in as text nodes.

export function element(tag, properties = {}, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

// The text to judge, with the text around it in grey. Its direction comes from its language.
export function passage(title, [before, text, after], side, body = [text]) {
  const about = document.getElementById("item").dataset;
  const [lang, dir] = side === "source" ? [about.sourceLang, about.sourceDir] : [about.targetLang, about.targetDir];
  const context = (words, ariaLabel) => (words ? [element("p", { className: "context", role: "note", ariaLabel, lang, dir }, words)] : []);
  const main = text ? element("p", { className: "text", lang, dir }, ...body) : element("p", { className: "hint" }, "(empty)");
  return element("section", {}, element("h2", {}, title), ...context(before, "Text before"), main, ...context(after, "Text after"));
}

function choices(ariaLabel, options, chosen, choose) {
  const buttons = options.map(({ value, key, words }) =>
    element("button", { ariaPressed: String(value === chosen), onclick: () => choose(value) }, element("b", {}, key), ` ${words}`));
  const node = element("div", { className: "choices", role: "group", ariaLabel }, ...buttons);
  const mark = (value) => buttons.forEach((button, index) => (button.ariaPressed = String(options[index].value === value)));
  return { node, mark };
}

function scale(item, draft, { changed, send }) {
  const count = item.translations.length;
  const values = Array.from({ length: item.high - item.low + 1 }, (_, index) => item.low + index);
  const ownKeys = item.low >= 0 && item.high <= 9;
  const options = values.map((value, index) => ({
    value,
    key: String(ownKeys ? value : (index + 1) % 10),
    words: item.anchors[index] ?? (ownKeys ? "" : `(${value})`),
  }));
  const unrated = () => item.translations.findIndex((_, panel) => typeof draft.scores[panel] !== "number");
  let current = Math.max(unrated(), 0);
  const title = (panel) => (count > 1 ? `Version ${panel + 1}` : "Translation");
  const groups = item.translations.map((_, panel) => choices(title(panel), options, draft.scores[panel], (value) => rate(panel, value)));
  const nodes = item.translations.map((text, panel) => passage(title(panel), text, "target"));
  nodes.forEach((node, panel) => node.append(groups[panel].node));
  const point = () => count > 1 && nodes.forEach((node, panel) => node.classList.toggle("current", panel === current));

  function rate(panel, value) {
    draft.scores[panel] = value;
    groups[panel].mark(value);
    changed();
    // A revision goes on through the later versions; a first rating goes to whichever is unrated.
    current = item.answer && panel + 1 < count ? panel + 1 : unrated();
    if (current < 0) return send();
    point();
    Object.assign(nodes[current], { tabIndex: -1 }).focus();
  }

  function press(key) {
    const option = options.find((one) => one.key === key);
    if (option) rate(Math.max(current, 0), option.value);
    return option;
  }

  point();
  const save = item.answer && count > 1 ? [element("button", { className: "primary", onclick: () => send() }, "Save")] : [];
  return { nodes: [...nodes, ...save], press, keys: `${options[0].key} to ${options.at(-1).key} rate.` };
}

function pair(item, draft, { send }) {
  const options = [
    { value: "first", key: "1", words: "The first is better" },
    { value: "second", key: "2", words: "The second is better" },
    { value: "tie", key: "3", words: "About the same" },
  ];
  const group = choices("Preference", options, draft.choice, (choice) => send({ choice }));
  const texts = item.translations.map((text, panel) => passage(["First", "Second"][panel], text, "target"));
  const press = (key) => options.filter((one) => one.key === key).map(({ value }) => send({ choice: value })).length;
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

  input.oninput = input.onclick = () => {
    typed = "";
    set(Number(input.value));
    changed();
  };
  set(draft.scores[0]);
  const anchors = element("div", { className: "anchors" }, ...item.anchors.map((words) => element("span", {}, words)));
  return { node: element("div", { className: "slider" }, shown, input, anchors), press };
}

// Words are toggled by a tap or the space bar; a word next to a marked error extends it.
// Offsets count code points, as the server does, and not UTF-16 units.
function errorMarker(item, draft, { changed }) {
  const text = item.translations[0][1];
  const characters = Array.from(text);
  const pieces = Intl.Segmenter ? Array.from(new Intl.Segmenter(undefined, { granularity: "word" }).segment(text), (one) => one.segment) : text.split(/(\s+)/);
  const words = [];
  let offset = 0;
  const body = pieces.map((piece) => {
    const [start, end] = [offset, (offset += Array.from(piece).length)];
    if (!piece.trim()) return piece;
    const index = words.length;
    const node = element("span", { role: "button", tabIndex: index ? -1 : 0, onclick: () => toggle(index), onkeydown: (event) => move(event, index) }, piece);
    words.push({ start, end, node });
    return node;
  });
  const list = element("ul", { className: "errors", ariaLive: "polite" });
  const covering = (word) => word && draft.spans.find((span) => span.start !== null && span.start < word.end && word.start < span.end);
  const add = (start, end) => draft.spans.push({ start, end, severity: item.severities.includes("minor") ? "minor" : item.severities[0], category: "" });

  function toggle(index) {
    const word = words[index];
    const [own, previous] = [covering(word), covering(words[index - 1])];
    // A second tap on an error's last word makes that word an error of its own.
    if (own && own.start < word.start && own.end === word.end) {
      own.end = words[index - 1].end;
      add(word.start, word.end);
    } else if (own) draft.spans.splice(draft.spans.indexOf(own), 1);
    else if (previous) previous.end = word.end;
    else add(word.start, word.end);
    update();
  }

  function move(event, index) {
    const forward = getComputedStyle(event.target).direction === "rtl" ? "ArrowLeft" : "ArrowRight";
    if (event.key === " " || event.key === "Enter") toggle(index);
    else if (/^Arrow(Left|Right)$/.test(event.key)) words[index + (event.key === forward ? 1 : -1)]?.node.focus();
    else return;
    event.preventDefault();
  }

  function picker(span, field, values, ariaLabel) {
    const options = values.map((value) => element("option", { value, selected: value === span[field] }, value || "Choose the kind…"));
    return element("select", { ariaLabel, onchange: ({ target }) => { span[field] = target.value; paint(); changed(); } }, ...options);
  }

  function row(span) {
    const quoted = span.start === null ? "(missing text)" : characters.slice(span.start, span.end).join("");
    const kind = item.categories.length ? [picker(span, "category", ["", ...item.categories], "Kind")] : [];
    const remove = () => { draft.spans.splice(draft.spans.indexOf(span), 1); update(); };
    return element("li", {}, element("bdi", {}, quoted), ...kind, picker(span, "severity", item.severities, "Severity"), element("button", { onclick: remove }, "Remove"));
  }

  function paint() {
    for (const word of words) Object.assign(word.node, { ariaPressed: String(Boolean(covering(word))), className: covering(word)?.severity === "major" ? "major" : "" });
  }

  function update() {
    paint();
    list.replaceChildren(...draft.spans.map(row));
    changed();
  }

  paint();
  list.append(...draft.spans.map(row));
  const node = passage("Translation", item.translations[0], "target", body);
  const missing = element("button", { onclick: () => { add(null, null); update(); } }, "Something is missing");
  node.append(element("p", { className: "hint" }, "Tap a wrong word to mark it, and the next word to lengthen the mark."), list, missing);
  return node;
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
    confirmed([passage("Translation", item.translations[0], "target")], scoreSlider(item, draft, page), "type a score, then Enter.", page),
  spans: (item, draft, page) =>
    confirmed([errorMarker(item, draft, page)], scoreSlider(item, draft, page), `${MARKING_KEYS} Type a score.`, page),
  mqm: (item, draft, page) => confirmed([errorMarker(item, draft, page)], null, MARKING_KEYS, page),
};
