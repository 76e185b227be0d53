// A switch redraws the charts of its figure.
for (const button of document.querySelectorAll(".switch button")) {
  button.addEventListener("click", () => {
    for (const other of button.parentElement.children) other.ariaPressed = other === button;
    const charts = button.closest("figure").querySelectorAll(".chart");
    JSON.parse(button.dataset.figures).forEach((figure, i) => drawChart(charts[i], figure));
  });
}

for (const button of document.querySelectorAll("button.more")) {
  button.addEventListener("click", () => {
    for (const row of button.previousElementSibling.querySelectorAll("[hidden]")) row.hidden = false;
    button.remove();
  });
}

function setUpMap(figure) {
  const chart = figure.querySelector(".chart");
  const signs = JSON.parse(figure.dataset.signs);
  const { customdata: classes, marker: { color: colours } } = chart.data[0];
  let picked = null;

  // Name as many classes as fit, neither on top of each other nor over the edge.
  function name() {
    const { xaxis, yaxis } = chart.layout;
    const { clientWidth: width, clientHeight: height } = chart;
    const along = (value, [low, high]) => (value - low) / (high - low);
    const placed = [];
    for (const sign of signs.filter((sign) => picked === null || sign.class === picked)) {
      const x = along(sign.x, xaxis.range) * width, y = along(sign.y, yaxis.range) * height;
      const half = 3.4 * sign.columns + 8;
      const clash = (other) => Math.abs(other.y - y) < 34 && Math.abs(other.x - x) < other.half + half;
      if (x > half && x < width - half && y < height - 20 && !placed.some(clash)) {
        placed.push({ x, y, half, sign });
      }
    }
    const look = { showarrow: false, yanchor: "bottom", yshift: 3, font: { size: 11 }, bgcolor: "#fffc" };
    const annotations = placed.map(({ sign: { x, y, text } }) => ({ x, y, text, ...look }));
    // With the ranges fixed, names cannot move the dots that they point to.
    Plotly.relayout(chart, { annotations, "xaxis.range": [...xaxis.range], "yaxis.range": [...yaxis.range] });
  }

  function pick(value) {
    picked = value === "" ? null : Number(value);
    const shown = classes.map((own) => picked === null || own === picked);
    Plotly.restyle(chart, {
      "marker.color": [colours.map((colour, i) => (shown[i] ? colour : "#c9cfd8"))],
      "marker.opacity": [shown.map((on) => (on ? 0.85 : 0.3))],
      "marker.size": [shown.map((on) => (on && picked !== null ? 10 : 7))],
      "marker.line.width": 0,
    });
    if (signs.length) name();
  }

  const buttons = figure.querySelectorAll(".legend button");
  for (const button of buttons) {
    button.addEventListener("click", () => {
      const again = button.ariaPressed === "true";
      for (const other of buttons) other.ariaPressed = other === button && !again;
      pick(again ? "" : button.value);
    });
  }
  figure.querySelector("select")?.addEventListener("change", (event) => pick(event.target.value));
  if (signs.length) new ResizeObserver(() => requestAnimationFrame(name)).observe(chart);
}

document.querySelectorAll("[data-signs]").forEach(setUpMap);
