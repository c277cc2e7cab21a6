// The keys, the wheel and the pointer in a chart.

const darkScheme = matchMedia("(prefers-color-scheme: dark)");

function listen(chart) {
  const { section, scroller, canvas } = chart;
  new ResizeObserver(() => chart.redraw()).observe(canvas);
  darkScheme.addEventListener("change", () => chart.redraw());
  addEventListener("scroll", () => hover(chart));
  scroller.onscroll = () => {
    update(chart.scrollKeys(scroller.scrollTop), amendment);
    chart.redraw();
  };
  // The keys also work from the chart's buttons, and Safari gives a clicked button's focus to the section.
  section.tabIndex = -1;
  section.onkeydown = (event) => onKey(chart, event);
  canvas.addEventListener("wheel", (event) => onWheel(chart, event), { passive: false });

  let drag = null;
  canvas.onpointerdown = (event) => {
    if (event.button !== 0) return;
    drag = { x: event.clientX, moved: false };
    canvas.setPointerCapture(event.pointerId);
  };
  canvas.onpointerenter = canvas.onpointermove = (event) => {
    if (drag && (drag.moved || Math.abs(event.clientX - drag.x) > 3)) {
      chart.pan((drag.x - event.clientX) / chart.scale);
      drag = { x: event.clientX, moved: true };
    }
    chart.pointer = drag?.moved ? null : { x: event.clientX, y: event.clientY };
    hover(chart);
  };
  canvas.onpointerup = (event) => {
    const place = drag && !drag.moved && chart.hit(event.offsetX, event.offsetY);
    if (place) chart.activate(place.box);
    drag = null;
  };
  canvas.onpointercancel = () => (drag = null);
  canvas.onpointerleave = () => {
    chart.pointer = null;
    hover(chart);
  };
}

function onKey(chart, event) {
  const { key } = event;
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  if (event.shiftKey && (key === "ArrowLeft" || key === "ArrowRight")) chart.pan(((key === "ArrowLeft" ? -1 : 1) * (chart.to - chart.from)) / 5);
  else if (/^(Arrow|Page)/.test(key)) chart.select(chart.neighbor(key));
  else if (key === "Enter" && event.target.localName !== "button" && chart.selected) chart.activate(chart.selected.box);
  else if (key === "+" || key === "=") chart.zoom(0.5);
  else if (key === "-") chart.zoom(2);
  else if (key === "n") chart.nextMatch();
  else if (key === "Escape" || key === "0") chart.reset();
  else return;
  event.preventDefault();
}

// A plain wheel is left to scroll. A pinch arrives as Ctrl and the wheel.
function onWheel(chart, event) {
  const pixels = event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : trackHeight;
  if (event.ctrlKey || event.metaKey) chart.zoom(2 ** ((event.deltaY * pixels) / 150), chart.positionAt(event.offsetX));
  else if (Math.abs(event.deltaX) > Math.abs(event.deltaY)) chart.pan((event.deltaX * pixels) / chart.scale);
  else return;
  event.preventDefault();
}

// hover describes what is under the pointer now, whether that or the chart has moved.
let hovered = null;
function hover(chart) {
  const { pointer, canvas } = chart;
  const tooltip = $("#tooltip");
  const corner = pointer && document.elementFromPoint(pointer.x, pointer.y) === canvas && canvas.getBoundingClientRect();
  const place = corner && chart.hit(pointer.x - corner.left, pointer.y - corner.top);
  const inHeader = corner && pointer.y - corner.top < chart.top && pointer.x - corner.left >= chart.left;
  const lines = place ? chart.model.describe(place.box) : inHeader && chart.model.header?.describe(chart.positionAt(pointer.x - corner.left));
  canvas.style.cursor = place ? "pointer" : "";
  if (lines || hovered === chart) {
    hovered = lines ? chart : null;
    tooltip.hidden = !lines;
  }
  if (!lines) return;
  tooltip.replaceChildren(...lines.map((line) => el("div", {}, line)));
  tooltip.style.left = "0"; // so that the window's edge does not narrow it while it is measured
  const { offsetWidth, offsetHeight } = tooltip;
  const below = pointer.y + 16;
  tooltip.style.left = `${Math.max(0, Math.min(pointer.x + 12, innerWidth - offsetWidth - 20))}px`;
  tooltip.style.top = `${below + offsetHeight < innerHeight ? below : pointer.y - offsetHeight - 8}px`;
}
