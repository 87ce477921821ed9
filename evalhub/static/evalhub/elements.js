// The parts of the judge's page. Users' text only ever goes in as text nodes.

export function element(tag, properties = {}, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

// Puts each inline code before the first piece that starts at or after it. Offsets count code points.
function withCodes(pieces, codes = []) {
  const waiting = [...codes];
  const chip = ({ label }) => element("bdi", { className: "code", dir: "ltr" }, label);
  const nodes = [];
  let offset = 0;
  for (const piece of pieces) {
    while (waiting.length && waiting[0].at <= offset) nodes.push(chip(waiting.shift()));
    nodes.push(piece);
    offset += Array.from(piece.textContent ?? piece).length;
  }
  return [...nodes, ...waiting.map(chip)];
}

export function translation(title, item, panel, pieces) {
  return passage(title, item.translations[panel], "target", item.codes?.translations?.[panel], pieces);
}

// The text to judge, with the text around it in grey. Its direction comes from its language.
export function passage(title, [before, text, after], side, codes = [], pieces = codes.length ? Array.from(text) : [text]) {
  const body = withCodes(pieces, codes);
  const about = document.getElementById("item").dataset;
  const [lang, dir] = side === "source" ? [about.sourceLang, about.sourceDir] : [about.targetLang, about.targetDir];
  const context = (words, ariaLabel) => (words ? [element("p", { className: "context", role: "note", ariaLabel, lang, dir }, words)] : []);
  const main = text ? element("p", { className: "text", lang, dir }, ...body) : element("p", { className: "hint" }, "(empty)");
  main.normalize();
  return element("section", {}, element("h2", {}, title), ...context(before, "Text before"), main, ...context(after, "Text after"));
}
