const { words, labels, x, y, near, cosines } = JSON.parse(document.getElementById("points").textContent);
const [map, search, heading, results] = ["map", "search", "status", "results"].map((id) => document.getElementById(id));
const fold = (text) => text.normalize("NFC").toLowerCase();
const folded = words.map(fold);
const everything = words.map((_, i) => i);
const MARKED = 1, NAMED = 2, MOST_LISTED = 12, MOST_NAMED = 350;
let marked = [];
let chosen = -1;

const placesOf = (points) => ({
  x: points.map((i) => x[i]),
  y: points.map((i) => y[i]),
  text: points.map((i) => labels[i]),
});

// Name the marked words and then the commonest in view, wherever a name covers no other.
function namedPoints() {
  const [left, right] = map.layout.xaxis.range, [bottom, top] = map.layout.yaxis.range;
  const width = map.clientWidth, height = map.clientHeight, boxes = [], named = [];
  for (const i of [...marked, ...everything]) {
    const across = ((x[i] - left) / (right - left)) * width, up = ((y[i] - bottom) / (top - bottom)) * height;
    const half = 5 + [...words[i]].reduce((sum, letter) => sum + (letter > "\u2e7f" ? 7 : 3.8), 0);
    if (across < 0 || across > width || up < 0 || up > height) continue;
    if (boxes.some((box) => Math.abs(box.up - up) < 18 && Math.abs(box.across - across) < box.half + half)) continue;
    boxes.push({ across, up, half });
    if (named.push(i) === MOST_NAMED) break;
  }
  return named;
}

function redraw() {
  const named = namedPoints(), strong = new Set(marked);
  const colour = (i) => (i === chosen ? "#c2500a" : strong.has(i) ? "#1f62b8" : marked.length ? "#77818f" : "#1c2430");
  const dots = [...marked].reverse(); // The chosen word goes on top.
  const first = placesOf(dots), second = placesOf(named);
  return Plotly.restyle(map, {
    x: [first.x, second.x],
    y: [first.y, second.y],
    text: [first.text, second.text],
    "marker.color": [dots.map(colour), "transparent"],
    "textfont.color": [null, named.map(colour)],
  }, [MARKED, NAMED]);
}

function list(title, points, notes = []) {
  heading.textContent = title;
  results.replaceChildren(...points.map((i, place) => {
    const [item, button, word, note] = ["li", "button", "span", "small"].map((tag) => document.createElement(tag));
    word.textContent = words[i];
    note.textContent = notes[place] ?? "";
    button.append(word, note);
    button.addEventListener("click", () => choose(i));
    item.append(button);
    return item;
  }));
}

function view(across, up, reach) {
  return Plotly.relayout(map, { "xaxis.range": [across - reach, across + reach], "yaxis.range": [up - reach, up + reach] });
}

function mark(i) {
  [chosen, marked] = [i, [i, ...near[i]]];
  list(`Nearest to “${words[i]}” on this map, by cosine`, near[i], cosines[i].map((cosine) => cosine.toFixed(2)));
}

const reachOfOne = Math.min(1.1, Math.sqrt(40 / words.length));

function choose(i) {
  search.value = words[i];
  mark(i);
  view(x[i], y[i], reachOfOne);
}

function find() {
  const typed = search.value.trim(), query = fold(typed);
  const exact = words.includes(typed) ? words.indexOf(typed) : folded.indexOf(query);
  if (query && exact >= 0) {
    mark(exact);
    return view(x[exact], y[exact], reachOfOne);
  }
  const matches = query ? everything.filter((i) => folded[i].includes(query)) : [];
  matches.sort((a, b) => folded[b].startsWith(query) - folded[a].startsWith(query));
  [chosen, marked] = [-1, matches];
  const count = matches.length === 1 ? "1 word contains" : `${matches.length || "No"} words contain`;
  list(query && `${count} “${typed}” on this map`, matches.slice(0, MOST_LISTED));
  return view(0, 0, 1.1);
}

drawChart(map, {
  data: [
    { ...placesOf(everything), mode: "markers", hoverinfo: "text", marker: { size: 5, color: "#a9c3e3", opacity: 0.7 } },
    { x: [], y: [], mode: "markers", hoverinfo: "skip", marker: { size: 9 } },
    { x: [], y: [], mode: "markers+text", hoverinfo: "skip", marker: { size: 7 }, textposition: "top center", textfont: { size: 13 } },
  ],
  layout: {
    xaxis: { visible: false, range: [-1.1, 1.1] },
    yaxis: { visible: false, range: [-1.1, 1.1] },
    margin: { l: 0, r: 0, t: 0, b: 0 },
    showlegend: false,
    dragmode: "pan",
    hovermode: "closest",
  },
}, { scrollZoom: true, doubleClick: "reset" }).then(() => {
  map.on("plotly_relayout", redraw);
  map.on("plotly_click", ({ points: [{ pointIndex }] }) => {
    search.value = words[pointIndex];
    mark(pointIndex);
    redraw();
  });
  search.addEventListener("input", find);
  search.addEventListener("keydown", ({ key }) => key === "Enter" && marked.length && choose(marked[0]));
  find();
});
