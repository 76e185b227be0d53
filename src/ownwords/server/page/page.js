// Texts, labels and messages reach the page only as text nodes. The key is kept only in memory.
const SHOWN_LABELS = 5;
const SHOWN_NUMBERS = 8;
const SHOWN_WORDS = 5;
const TYPING_PAUSE_MS = 200;
const NOTES = {
  unsure: "The model is not sure enough to keep its promised precision.",
  unfamiliar: "This text is unlike those that the model learned from.",
  "no known word": "The model knows none of these words, so these are the labels' usual shares.",
};

const byId = (id) => document.getElementById(id);
const plural = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
let key = "";
let kind;
let latest = 0;
let timer;
let box = byId("text");

function element(tag, className, ...children) {
  const made = Object.assign(document.createElement(tag), { className });
  made.append(...children);
  return made;
}

function percent(share) {
  if (share > 0.999) return "> 99.9%";
  return share < 0.001 ? "< 0.1%" : `${(100 * share).toFixed(1)}%`;
}

async function call(path, body) {
  const headers = { "Content-Type": "application/json" };
  if (key) headers.Authorization = `Bearer ${key}`;
  const request = body ? { method: "POST", headers, body: JSON.stringify(body) } : { headers };
  const response = await fetch(path, request).catch(() => {
    throw new Error("The server does not answer. Check that it is still running.");
  });
  if (response.status === 401) {
    byId("unlock").hidden = false;
    byId("key").focus();
    throw new Error(key ? "That key is wrong." : "");
  }
  const answer = await response.json();
  if (!response.ok) throw new Error(answer.error);
  return answer;
}

// A long label breaks after an underscore, not inside a word.
function labelText(label) {
  return element("bdi", "", ...label.split(/(?<=_)/).flatMap((part) => [part, element("wbr", "")]));
}

function scoreRow({ label, score }, chosen) {
  const bar = element("div", chosen ? "bar chosen" : "bar");
  bar.style.width = `${100 * score}%`;
  return [labelText(label), element("span", "number", percent(score)), element("div", "track", bar)];
}

function wordList(heading, words, className) {
  const chips = words.map(({ word, weight }) =>
    element("span", className, element("bdi", "", word), element("small", "", weight.toFixed(2))));
  return words.length ? [element("h2", "", heading), element("div", "words", ...chips)] : [];
}

async function classify(text) {
  const entries = await call("predict", { inputs: text, explain: true });
  const { abstained, note, explanation } = entries[0];
  const chosen = entries.filter((entry, rank) => entry.chosen ?? (rank === 0 && !abstained));
  const shown = entries.slice(0, Math.max(SHOWN_LABELS, chosen.length));
  const verdict = abstained ? "No answer" : chosen.map(({ label }) => label).join(", ") || "No label fits";
  const against = "chosen" in entries[0] ? "Words against it" : "Words for the next best";
  const others = entries.length - shown.length;
  return [
    element("p", "verdict", labelText(verdict)),
    note ? element("p", "callout", NOTES[note] ?? note) : "",
    element("div", "scores", ...shown.flatMap((entry) => scoreRow(entry, chosen.includes(entry)))),
    others ? element("p", "note", `And ${plural(others, "more label")}.`) : "",
    ...wordList("Words for the best guess", explanation.filter(({ weight }) => weight > 0), "word"),
    ...wordList(against, explanation.filter(({ weight }) => weight < 0), "word against"),
  ];
}

async function embed(text) {
  const other = byId("other").value;
  const vectors = await call("embed", { inputs: other.trim() ? [text, other] : [text] });
  const unknown = vectors.findIndex((vector) => vector.every((number) => number === 0));
  if (unknown >= 0) {
    const which = unknown === 0 ? "first" : "second";
    return [element("p", "callout", `The model knows no word of the ${which} text, so its vector is all zeros.`)];
  }
  const [first, second] = vectors;
  const cosine = second && first.reduce((sum, number, i) => sum + number * second[i], 0);
  const numbers = first.slice(0, SHOWN_NUMBERS).map((number) => number.toFixed(3));
  if (first.length > SHOWN_NUMBERS) numbers.push("…");
  return [
    second ? element("p", "verdict", `Cosine similarity ${cosine.toFixed(3)}`) : "",
    element("h2", "", "The first text's vector"),
    element("pre", "", `[${numbers.join(", ")}]`),
  ];
}

function hitItem({ id, score, text, excerpt, columns }) {
  const parts = excerpt.map((part, i) => (i % 2 ? element("mark", "", part) : part));
  const passage = Object.assign(element("p", "passage", ...parts), { dir: "auto" });
  const button = (title, onclick) => Object.assign(element("button", "link", title), { onclick });
  const whole = button("Whole passage", () => {
    passage.replaceChildren(text);
    passage.classList.add("whole");
    whole.remove();
  });
  const cells = Object.entries(columns)
    .filter(([, cell]) => cell !== null && cell !== "")
    .map(([name, cell]) =>
      element("span", "cell", element("small", "", name), element("bdi", "", typeof cell === "string" ? cell : JSON.stringify(cell))));
  const head = element("p", "hit-head", element("bdi", "id", String(id)), element("span", "note", `score ${score.toFixed(2)}`));
  head.append(excerpt.join("") === text ? "" : whole, button("More like this", () => show(() => searchLike(id))));
  return element("li", "", head, passage, element("div", "words", ...cells));
}

function hitList(hits, otherwise) {
  return hits.length ? element("ol", "hits", ...hits.map(hitItem)) : element("p", "callout", otherwise);
}

async function search(query) {
  return [hitList(await call("search", { query, excerpts: true }), "No text has any of these words.")];
}

async function searchLike(like) {
  const hits = await call("search", { like, excerpts: true });
  window.scrollTo(0, 0);
  return [element("h2", "", "Texts like ", element("bdi", "", String(like))), hitList(hits, "No other text is like it.")];
}

async function complete(prompt) {
  const suggestions = await call("complete", { prompt, partial: true, top_k: SHOWN_WORDS });
  if (!suggestions.length) return [element("p", "note", "The model knows no word that begins like that.")];
  const buttons = suggestions.map(({ word, probability, text }) => {
    const button = element("button", "word", element("bdi", "", word), element("small", "", percent(probability)));
    button.onclick = () => {
      if (box.value !== prompt) return; // The text has changed since, and would be lost.
      box.value = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}，。！？("$]$/u.test(text) ? text : `${text} `;
      box.focus();
      update();
    };
    return button;
  });
  return [element("h2", "", "Suggestions"), element("div", "words", ...buttons), element("p", "note", "Click a word, or press Tab and Enter, to take it.")];
}

// By their keys under `model_type` in /info.
const KINDS = {
  classifier: {
    path: "predict",
    answer: classify,
    about: ({ id2label, promise }) =>
      `A classifier with ${plural(Object.keys(id2label).length, "label")}.` +
      (promise
        ? ` It holds back its least certain answers, so that ${+(100 * promise.precision).toFixed(2)}% of the rest are right.`
        : ""),
  },
  embedding: { path: "embed", answer: embed, about: ({ dim }) => `Text vectors of ${plural(dim, "dimension")}.` },
  completion: {
    path: "complete",
    field: "prompt",
    answer: complete,
    pause: 20,
    about: ({ method, unit, vocabulary }) => `A language model (${method}) of ${plural(vocabulary, unit)}. It finishes the word that you are typing.`,
  },
  search: {
    path: "search",
    field: "query",
    answer: search,
    about: ({ texts, method }) => `${plural(texts, "text")}, searched by their keywords${method ? " and their meaning" : ""}.`,
  },
};

function showError(message) {
  byId("error").textContent = message;
  byId("error").hidden = !message;
}

async function show(answer) {
  const turn = ++latest;
  let [parts, message] = [[], ""];
  try {
    parts = await answer();
  } catch (error) {
    message = error.message;
  }
  if (turn !== latest) return; // A later text has overtaken this one.
  byId("result").replaceChildren(...parts);
  showError(message);
}

function update() {
  return show(() => (box.value.trim() ? kind.answer(box.value) : []));
}

async function start() {
  const info = await call("info");
  const [[name, model]] = Object.entries(info.model_type);
  kind = KINDS[name];
  document.title = `${info.model_id} · ownwords`;
  byId("name").textContent = info.model_id;
  byId("about").textContent = kind.about(model);
  const authorization = key ? ' -H "Authorization: Bearer $OWNWORDS_API_KEY"' : "";
  byId("curl").textContent = `curl ${new URL(kind.path, location)}${authorization} -d '{"${kind.field ?? "inputs"}": "a text"}'`;
  for (const link of document.querySelectorAll(".keyless")) link.hidden = Boolean(key);
  byId("unlock").hidden = true;
  box = byId(name === "search" ? "query" : "text");
  box.parentElement.hidden = byId("calling").hidden = false;
  byId("second").hidden = name !== "embedding";
  box.focus();
  await update();
}

for (const inputs of [byId("trying"), byId("searching")]) {
  inputs.addEventListener("input", () => {
    clearTimeout(timer);
    timer = setTimeout(update, kind.pause ?? TYPING_PAUSE_MS);
  });
}
byId("searching").addEventListener("submit", (event) => {
  event.preventDefault();
  update();
});
byId("unlock").addEventListener("submit", (event) => {
  event.preventDefault();
  key = byId("key").value.trim();
  start().catch((error) => showError(error.message));
});
start().catch((error) => showError(error.message));
