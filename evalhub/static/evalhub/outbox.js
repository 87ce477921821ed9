// What a judge has not saved yet stays in this browser, where every tab of their link can find it:
// a draft for each item, and each answer on its way to the server under a key of its own.

const endpoint = `${location.pathname}work/`;
// By the judge and not the link, so that a new link finds what the old one could not send.
const prefix = `evalhub ${document.getElementById("item").dataset.judge}`;
const shelf = storage();

function storage() {
  try { return localStorage ?? {}; } catch { return {}; } // it may be turned off
}

const read = (key) => JSON.parse(shelf[key] ?? "null");

function write(key, value) {
  try { shelf[key] = JSON.stringify(value); } catch { /* it may be full */ }
}

export const drafts = {
  get: (sequence) => read(`${prefix} draft ${sequence}`),
  keep: (draft) => write(`${prefix} draft ${draft.sequence}`, draft),
  drop: (sequence) => delete shelf[`${prefix} draft ${sequence}`],
  revisions: () => Object.keys(shelf).filter((key) => key.startsWith(`${prefix} draft `)).map(read).filter((draft) => draft.revises),
};

function retryAfter(pause) {
  return new Promise((resolve) => {
    setTimeout(resolve, pause);
    addEventListener("online", resolve, { once: true });
  });
}

// Tries until the server answers, and calls `waiting` each time it does not.
export async function request(query, waiting, answer) {
  for (let pause = 500; ; pause = Math.min(2 * pause, 5000)) {
    try {
      const sent = answer ? { method: "POST", body: JSON.stringify(answer) } : {};
      const response = await fetch(endpoint + query, { ...sent, signal: AbortSignal.timeout(20000) });
      if (response.status < 500) return await response.json();
    } catch { /* no connection */ }
    waiting();
    await retryAfter(pause);
  }
}

// Sends the answers that any tab has left, oldest first, and then `answer`, if there is one.
// Two tabs may send the same one, which is harmless. One that is refused becomes a draft again.
export async function deliver(answer, waiting) {
  const keys = Object.keys(shelf).filter((key) => key.startsWith(prefix) && read(key)?.unsent).sort();
  const queue = keys.map((key) => [key, read(key)]);
  if (answer) {
    const key = `${prefix} unsent ${Date.now()} ${Math.random()}`;
    write(key, { ...answer, unsent: true });
    drafts.drop(answer.sequence);
    queue.push([key, answer]);
  }
  const outcomes = [];
  for (const [key, sent] of queue) {
    const reply = await request("", waiting, sent);
    const isTold = sent !== answer && !(key in shelf); // by the tab that gave it
    if (reply.detail && !isTold) drafts.keep({ ...sent, unsent: false });
    delete shelf[key];
    if (!isTold) outcomes.push({ sequence: sent.sequence, reply });
  }
  return outcomes;
}
