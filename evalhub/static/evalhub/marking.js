// Marking errors in a translation, by a tap on a word or by the space bar.
import { element, translation } from "./elements.js";

// Offsets count code points, as the server does, and not UTF-16 units.
export function errorMarker(item, draft, { changed, moved }) {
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
  const remove = (span) => draft.spans.splice(draft.spans.indexOf(span), 1);

  // A word beside a mark joins it. A marked word leaves its mark, or clears it unless it is at an end.
  function toggle(index) {
    const [previous, word, next] = [index - 1, index, index + 1].map((at) => words[at]);
    const [before, own, after] = [previous, word, next].map(covering);
    if (own && own === before && own !== after) own.end = previous.end;
    else if (own && own === after && own !== before) own.start = next.start;
    else if (own) remove(own);
    else if (before) before.end = word.end;
    else if (after) after.start = word.start;
    else add(word.start, word.end);
    update();
  }

  function splitButtons(span) {
    const [last, before] = words.filter((word) => covering(word) === span).reverse();
    const split = () => {
      span.end = before.end;
      add(last.start, last.end);
      updateAndShift();
    };
    return before ? [element("button", { onclick: split }, "Split off the last word")] : [];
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
    const severity = picker(span, "severity", item.severities, "Severity");
    const removal = element("button", { onclick: () => { remove(span); updateAndShift(); } }, "Remove");
    return element("li", {}, element("bdi", {}, quoted), ...kind, severity, removal, ...splitButtons(span));
  }

  function paint() {
    for (const word of words) Object.assign(word.node, { ariaPressed: String(Boolean(covering(word))), className: covering(word)?.severity === "major" ? "major" : "" });
  }

  function update() {
    paint();
    list.replaceChildren(...draft.spans.map(row));
    changed();
  }

  // Another row's button may now be under the finger.
  function updateAndShift() {
    update();
    moved();
  }

  paint();
  list.append(...draft.spans.map(row));
  const node = translation("Translation", item, 0, body);
  const missing = element("button", { onclick: () => { add(null, null); updateAndShift(); } }, "Something is missing");
  node.append(element("p", { className: "hint" }, "Tap a wrong word to mark it, and again to unmark it. A word beside a mark joins it."), list, missing);
  return node;
}
