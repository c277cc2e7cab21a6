// Drawing a chart. A frame costs time in proportion to the pixels on screen, not to the boxes.

function draw(chart) {
  const { canvas, width, height, left, top, model, selected } = chart;
  if (width === 0) return;
  const style = getComputedStyle(canvas);
  const css = (name) => style.getPropertyValue(name);
  const theme = {
    text: css("--text"), muted: css("--muted"), panel: css("--panel"), stripe: css("--stripe"), neutral: css("--neutral"), warning: css("--warning"),
    fills: hues.map((hue) => `oklch(${css("--lightness")} ${css("--chroma")} ${hue})`),
  };
  canvas.width = Math.round(width * devicePixelRatio);
  canvas.height = Math.round(height * devicePixelRatio);
  const g = canvas.getContext("2d");
  g.scale(devicePixelRatio, devicePixelRatio);
  g.font = `12px ${style.fontFamily}`;
  g.textBaseline = "middle";
  g.textRendering = "optimizeSpeed"; // no ligatures, which would turn "->" in a name into an arrow

  const scroll = Math.max(0, chart.scroller.scrollTop);
  const firstWhole = Math.ceil(scroll / trackHeight);
  for (let t = Math.floor(scroll / trackHeight); t < model.tracks.length; t++) {
    const y = top + t * trackHeight - scroll;
    if (y >= height) break;
    const track = model.tracks[t];
    if (track.band) {
      g.fillStyle = theme.stripe;
      g.fillRect(0, y, width, trackHeight);
    }
    g.fillStyle = track.fold ? theme.text : theme.muted;
    if (track.fold) {
      g.fillText(track.fold, 4, y + trackHeight / 2);
      g.fillText(fit(g, track.process, left - 22, true), 16, y + trackHeight / 2);
    } else if (track.lane && (track.first || t === firstWhole)) { // a lane that is partly scrolled away keeps its name
      const x = track.process ? 16 : 4;
      g.fillText(fit(g, track.lane, left - x - 4, true), x, y + trackHeight / 2);
    }
    drawBoxes(chart, g, theme, track.boxes, y, Boolean(chart.found));
    if (!chart.found) continue;
    // Drawn apart, a match shows even if it shares its pixel with other boxes.
    if (!chart.foundOn.has(track)) chart.foundOn.set(track, track.boxes.filter((box) => chart.matches(box)));
    drawBoxes(chart, g, theme, chart.foundOn.get(track), y, false);
  }
  if (selected) {
    const x0 = left + (model.start[selected.box] - chart.from) * chart.scale;
    const x1 = left + (model.end[selected.box] - chart.from) * chart.scale;
    if (x1 >= left && x0 <= width) {
      const x = Math.max(x0, left + 1);
      g.strokeStyle = theme.text;
      g.lineWidth = 1.5;
      g.strokeRect(x, top + selected.track * trackHeight - scroll + 0.75, Math.max(1, Math.min(x1, width) - x - 1), trackHeight - 2.5);
    }
  }
  if (!model.gutter) return;
  drawAxis(chart, g, theme);
  model.header?.draw(chart, g, theme);
  const { process, fold } = model.tracks[firstWhole] ?? {};
  if (process && !fold) { // and so does a process
    g.fillStyle = theme.text;
    g.fillText(fit(g, process, left - 8, true), 4, top / 2);
  }
}

function drawBoxes(chart, g, theme, boxes, y, dimmed) {
  const { model, from, to, left, width, scale } = chart;
  const { start, end } = model;
  let at = firstWhere(boxes, (box) => end[box] >= from);
  let x1 = Math.floor(left); // the first pixel not yet painted
  while (at < boxes.length && start[boxes[at]] <= to) {
    const box = boxes[at];
    const x0 = Math.floor(Math.max(x1, left + (start[box] - from) * scale));
    x1 = Math.max(x0 + 1, Math.floor(Math.min(width, left + (end[box] - from) * scale)));
    const w = x1 - x0;
    g.globalAlpha = dimmed ? 0.3 : model.faint(box) ? 0.55 : 1;
    if (!dimmed || w <= 3 || !chart.matches(box)) {
      g.fillStyle = theme.fills[model.color(box)] ?? theme.neutral;
      g.fillRect(x0, y, w > 3 ? w - 1 : w, trackHeight - 1);
      if (w > 28) {
        g.globalAlpha = dimmed ? 0.5 : 1;
        g.fillStyle = theme.text;
        g.fillText(caption(g, model.label(box), model.detail(box), w - 9), x0 + 4, y + trackHeight / 2);
      }
    }
    at++;
    // Skip the boxes that lie wholly within the pixels just painted.
    const painted = from + (x1 - left) / scale;
    if (at < boxes.length && end[boxes[at]] <= painted) at = firstWhere(boxes, (next) => end[next] > painted, at);
  }
  g.globalAlpha = 1;
}

function drawAxis({ from, to, left, width, scale, top }, g, theme) {
  g.fillStyle = theme.panel;
  g.fillRect(0, 0, width, top);
  const least = Math.max(1, 110 / scale);
  const power = 10 ** Math.floor(Math.log10(least));
  const step = power * [1, 2, 5, 10].find((factor) => factor * power >= least);
  for (let n = Math.ceil(from / step); n * step <= to; n++) {
    const x = Math.round(left + (n * step - from) * scale);
    g.fillStyle = theme.muted;
    g.fillRect(x, 4, 1, axisHeight - 7);
    const text = instant(n * step, step);
    if (x + 4 + g.measureText(text).width <= width) g.fillText(text, x + 4, axisHeight / 2);
  }
}

// caption is the label, and as much of the end of the detail as there is room for.
function caption(g, label, detail, width) {
  const leastRoom = 56; // which no figure exceeds, so none is ever cut
  const head = fit(g, label, width);
  const room = head === label ? width - g.measureText(`${label}  `).width : 0;
  const tail = fit(g, detail, room, true);
  return tail && (tail === detail || room >= leastRoom) ? `${label}  ${tail}`.trimStart() : head;
}

// fit shortens text to a width, and keeps its start or its end. Only what could fit is
// ever measured.
function fit(g, text, width, keepEnd = false) {
  const first = (n) => (keepEnd ? text.slice(Math.max(0, text.length - n)).replace(/^[\udc00-\udfff]/, "") : text.slice(0, n).replace(/[\ud800-\udbff]$/, ""));
  let part = first(Math.max(0, Math.ceil(width / 3)));
  if (part === text && g.measureText(part).width <= width) return text;
  for (let measured; part && (measured = g.measureText(`${part}…`).width) > width; ) {
    part = first(Math.max(0, Math.floor((part.length * width) / measured) - 1));
  }
  return part && (keepEnd ? `…${part}` : `${part}…`);
}
