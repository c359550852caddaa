// Draws each figure in the stylesheet's colours. A point whose customdata is a path opens it.

function draw(element) {
  const { data, layout } = JSON.parse(element.dataset.figure);
  const style = getComputedStyle(element);
  const colour = (name) => style.getPropertyValue(`--${name}`);
  for (const trace of data) {
    const color = colour(trace.meta ?? "accent");
    if (trace.type === "heatmap") {
      trace.colorscale = [[0, colour("page")], [1, color]];
    } else {
      trace.line = { color, ...trace.line };
      trace.marker = { color, ...trace.marker };
      if (trace.error_x) trace.error_x.color = colour("text");
    }
  }
  for (const shape of layout.shapes ?? []) {
    shape.line = { color: colour("muted"), width: 1, ...shape.line };
  }
  if (layout.height) element.style.height = `${layout.height}px`;
  for (const name of ["xaxis", "yaxis"]) {
    const lines = { gridcolor: colour("line"), zerolinecolor: colour("line-strong") };
    layout[name] = { automargin: true, fixedrange: true, ...lines, ...layout[name] };
  }
  const look = {
    font: { family: style.fontFamily, size: 12, color: colour("muted") },
    paper_bgcolor: "transparent",
    plot_bgcolor: "transparent",
    margin: { t: 10, r: 10, b: 10, l: 10 },
    legend: { orientation: "h", x: 0, y: 1, yanchor: "bottom", traceorder: "normal" },
  };
  const config = { displayModeBar: false, showSendToCloud: false, responsive: true };
  return Plotly.react(element, data, { ...look, ...layout }, config);
}

// Plotly is several megabytes, so the page does not wait for it.
await new Promise((onload) => {
  const src = document.getElementById("plotly").href;
  document.head.append(Object.assign(document.createElement("script"), { src, onload }));
});

for (const element of document.querySelectorAll("[data-figure]")) {
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => draw(element));
  draw(element).then(() =>
    element.on("plotly_click", ({ points: [{ customdata }] }) => {
      if (customdata?.startsWith?.("/")) location.assign(customdata);
    }),
  );
}
