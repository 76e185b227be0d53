"use strict";

// Draw a plotly figure in the page's style, without the buttons that lead off the page.
function drawChart(element, figure, config = {}) {
  const style = getComputedStyle(document.body);
  const axis = { gridcolor: "#e9ecf1", zeroline: false, automargin: true };
  const layout = {
    font: { family: style.fontFamily, size: 13, color: style.color },
    colorway: ["#1f62b8", "#d9640f", "#13896b", "#b5478c", "#7a5fc7", "#a68400", "#3a9fd1", "#66707e"],
    margin: { l: 10, r: 10, t: 10, b: 10 },
    hoverlabel: { bgcolor: "#fff", font: { color: style.color } },
    xaxis: { ...axis },
    yaxis: { ...axis },
  };
  return Plotly.newPlot(element, figure.data, { template: { layout }, ...figure.layout }, {
    responsive: true,
    displaylogo: false,
    showSendToCloud: false,
    showTips: false,
    modeBarButtons: [["zoomIn2d", "zoomOut2d", "autoScale2d", "toImage"]],
    ...config,
  });
}

for (const element of document.querySelectorAll("[data-figure]")) {
  drawChart(element, JSON.parse(element.dataset.figure));
}
