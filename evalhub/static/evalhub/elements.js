// The parts of the judge's page. Users' text only ever goes in as text nodes.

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
