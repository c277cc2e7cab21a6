// A Chart shows boxes, for the flame graph and the timeline alike. Its keys in the state
// are its section's id for the zoom, and after that ".box" for the selection and ".top"
// for the scroll.
//
// A box is an index into its model, which has
//   start, end   arrays of positions
//   tracks       a line each, from the top, with
//                  boxes       in order, and not overlapping
//                  first       whether it begins a lane, or is a process's line
//                  lane        its lane's name, and process, its process's
//                  fold        the mark on a process's line
//                  band        whether it is shaded
//   from, to     the whole extent
//   gutter       the width for the tracks' names; with one, positions are instants
//   label(i)     the text on a box, and detail(i), what follows if there is room
//   color(i)     an index into hues, or -1 for gray
//   faint(i)     whether to draw it faded
//   describe(i)  lines of text about it
//   header       if any, a picture between the axis and the tracks, with its height,
//                draw(chart, g, theme), and describe(position), for lines of text
//   hint         what to say while nothing is selected
//
// A subclass has currentModel(), which returns the same one until the state calls for
// another, boxCount, and matches(i), for whether a box passes the filter. If it
// singles out boxes in a way of its own as well, narrowed is true meanwhile.

const trackHeight = 19;
const axisHeight = 22;
const maxChartHeight = 480;

class Chart {
  constructor(section) {
    this.section = section;
    this.id = section.id;
    this.stale = { model: changes(), filter: changes(), selection: changes(), top: changes(), picture: changes() };
    const heading = section.querySelector(".heading");
    this.canvas = el("canvas");
    this.content = el("div", {}, this.canvas);
    this.scroller = el("div", { className: "chart", tabIndex: 0, role: "application", ariaLabel: section.querySelector("h2").textContent }, this.content);
    this.scroller.setAttribute("aria-describedby", "keys");
    this.status = el("div", { className: "status", role: "status" });
    this.zoomLevel = el("span", { className: "note zoom" });
    heading.querySelector("h2").after(this.zoomLevel);
    heading.append(
      el("button", { ariaLabel: "Zoom out", onclick: () => this.zoom(2) }, "−"),
      el("button", { ariaLabel: "Zoom in", onclick: () => this.zoom(0.5) }, "+"),
      el("button", { onclick: () => this.reset() }, "Show all"),
    );
    section.append(this.scroller, this.status);
    listen(this);
  }

  get width() { return this.canvas.clientWidth; }
  get left() { return Math.min(this.model.gutter, this.width / 3); }
  get scale() { return (this.width - this.left) / (this.to - this.from); }
  positionAt(x) { return this.from + (x - this.left) / this.scale; }

  // From the state to the screen.

  show() {
    const { stale, id } = this;
    const model = this.currentModel();
    if (stale.model(model)) {
      this.model = model;
      this.top = (model.gutter ? axisHeight : 0) + (model.header?.height ?? 0);
      const height = this.top + model.tracks.length * trackHeight;
      this.height = Math.min(height, maxChartHeight);
      this.content.style.height = `${height}px`;
      this.canvas.style.height = `${this.height}px`;
    }
    if (stale.filter(filter, model.start, this.narrowed)) {
      this.found = filter.flags || filter.group !== null || this.narrowed ? indices(this.boxCount).filter((box) => this.matches(box)) : null;
      this.foundOn = new Map(); // by track, for those that have been drawn
    }
    if (stale.selection(model, this.found, wholeNumber(`${id}.box`))) {
      this.selected = this.locate(wholeNumber(`${id}.box`));
      this.status.textContent = this.selected ? model.describe(this.selected.box).join(" · ") : this.found ? `${integer(this.found.length)} found` : model.hint;
    }
    if (stale.top(model, wholeNumber(`${id}.top`))) this.scroller.scrollTop = wholeNumber(`${id}.top`) ?? 0;

    const [from, to] = (state.get(id) ?? "").split(",").map(parseFloat);
    [this.from, this.to] = from < to && Number.isFinite(from + to) ? this.clamp(from, to) : this.clamp(model.from, model.to);
    const times = this.whole / (this.to - this.from);
    this.zoomLevel.textContent = times > 1.001 ? `zoom ${times < 10 ? times.toFixed(1) : integer(Math.round(times))}×` : "";
    if (stale.picture(model, this.found, this.selected, this.from, this.to)) this.redraw();
  }

  get whole() { return Math.max(1, this.model.to - this.model.from); }

  clamp(from, to) {
    // Far from the origin, a double cannot tell neighboring pixels apart.
    const least = Math.max(10, Math.abs(this.model.to) * 1e-12);
    const length = Math.min(this.whole, Math.max(to - from, least));
    from = Math.max(this.model.from, Math.min((from + to - length) / 2, this.model.from + this.whole - length));
    return [from, from + length];
  }

  redraw() {
    this.frame ||= requestAnimationFrame(() => {
      this.frame = 0;
      draw(this);
      hover(this);
    });
  }

  // From an action to the state. The methods that end in Keys return keys for update.

  zoomKeys(from, to) {
    [from, to] = this.clamp(from, to);
    const decimals = Math.max(0, 4 - Math.floor(Math.log10(to - from)));
    return { [this.id]: to - from >= this.whole ? null : [from, to].map((at) => Number(at.toFixed(decimals))).join() };
  }

  scrollKeys(top) {
    return { [`${this.id}.top`]: Math.max(0, Math.round(top)) || null };
  }

  fitKeys(box) {
    const [start, end] = [this.model.start[box], this.model.end[box]];
    const margin = this.model.gutter ? (end - start) / 20 : 0;
    return { ...this.zoomKeys(start - margin, end + margin), ...this.selectKeys(box) };
  }

  selectKeys(box) {
    return { [`${this.id}.box`]: box };
  }

  // revealKeys zooms to a box, and scrolls so that as much as fits of what is beneath it shows.
  revealKeys(box, model = this.model) {
    const { track } = this.locate(box, model);
    const room = Math.floor((maxChartHeight - this.top) / trackHeight);
    let [first, last] = [track, track];
    while (first > 0 && !model.tracks[first].first) first--;
    if (model.tracks[first - 1]?.fold) first--;
    while (last < track + room && this.beneath({ track: last, box }, -Infinity, model)) last++;
    return { ...this.fitKeys(box), ...this.scrollKeys(trackHeight * Math.min(track, Math.max(first, last + 1 - room))) };
  }

  resetKeys() {
    return { [this.id]: null, [`${this.id}.box`]: null, [`${this.id}.top`]: null };
  }

  reset() {
    update(this.resetKeys());
    this.scroller.scrollTop = 0; // a scroll that has yet to reach the state
  }

  zoom(factor, around = this.anchor()) {
    update(this.zoomKeys(around - (around - this.from) * factor, around + (this.to - around) * factor), this);
  }

  pan(distance) {
    update(this.zoomKeys(this.from + distance, this.to + distance), this);
  }

  // activate is what a click or Enter does to a box.
  activate(box) {
    update(this.fitKeys(box));
  }

  // goTo brings the reader to a box from elsewhere on the page.
  goTo(box, keys) {
    update({ ...keys, ...this.revealKeys(box), at: this.id });
    this.scroller.focus({ preventScroll: true });
    this.section.scrollIntoView({ block: "nearest" });
  }

  goToFirstMatch() {
    if (this.found?.length) this.goTo(this.found[0]);
    return this.found?.length > 0;
  }

  nextMatch() {
    if (!this.found?.length) return;
    const next = firstWhere(this.found, (box) => box > (this.selected?.box ?? -1));
    update(this.revealKeys(this.found[next % this.found.length]), this);
  }

  // select moves the view no more than it takes to show the place.
  select(place) {
    if (!place) return;
    const y = place.track * trackHeight;
    const [start, end] = [this.model.start[place.box], this.model.end[place.box]];
    const shift = end <= this.from || start >= this.to ? (start + end - this.from - this.to) / 2 : 0;
    update({
      ...this.zoomKeys(this.from + shift, this.to + shift),
      ...this.scrollKeys(Math.min(y, Math.max(this.scroller.scrollTop, y + trackHeight + this.top - this.height))),
      ...this.selectKeys(place.box),
    }, this);
  }

  // anchor is the middle of what is visible of the selection, or of the view.
  anchor() {
    if (this.selected) {
      const from = Math.max(this.from, this.model.start[this.selected.box]);
      const to = Math.min(this.to, this.model.end[this.selected.box]);
      if (from <= to) return (from + to) / 2;
    }
    return (this.from + this.to) / 2;
  }

  // A place is {track, at, box}, where box is tracks[track].boxes[at].

  place(track, at, model = this.model) {
    const box = model.tracks[track]?.boxes[at];
    return box === undefined ? null : { track, at, box };
  }

  locate(box, model = this.model) {
    const track = box === null ? -1 : model.tracks.findIndex(({ boxes }) => boxes.includes(box));
    return this.place(track, model.tracks[track]?.boxes.indexOf(box), model);
  }

  // distance is how far a box is from a position.
  distance({ box }, position) {
    return Math.max(0, this.model.start[box] - position, position - this.model.end[box]);
  }

  nearest(track, position) {
    const at = firstWhere(this.model.tracks[track]?.boxes ?? [], (box) => this.model.end[box] > position);
    const after = this.place(track, at);
    const before = this.place(track, at - 1);
    return after && (!before || this.distance(after, position) <= this.distance(before, position)) ? after : before;
  }

  // beneath returns the first box on the next track that lies within box and ends after from.
  beneath({ track, box }, from, model = this.model) {
    const next = model.tracks[track + 1];
    if (!next || next.first) return null;
    const child = this.place(track + 1, firstWhere(next.boxes, (other) => model.end[other] > Math.max(from, model.start[box])), model);
    return child && model.start[child.box] < model.end[box] ? child : null;
  }

  // neighbor returns the place that a key leads to from the selection, if any.
  neighbor(key) {
    const { selected, model: { tracks, start, end } } = this;
    if (!selected) return this.nearest(Math.ceil(this.scroller.scrollTop / trackHeight), this.from);
    const lane = (step) => {
      let track = selected.track + step;
      while (tracks[track] && !tracks[track].first) track += step;
      return this.nearest(track, this.anchor());
    };
    const { first, fold } = tracks[selected.track];
    switch (key) {
      case "ArrowLeft": return this.place(selected.track, selected.at - 1);
      case "ArrowRight": return this.place(selected.track, selected.at + 1);
      case "ArrowUp": return first ? lane(-1) : this.nearest(selected.track - 1, (start[selected.box] + end[selected.box]) / 2);
      case "ArrowDown": return fold ? lane(1) : (this.beneath(selected, this.from) ?? this.beneath(selected, -Infinity));
      default: return lane(key === "PageUp" ? -1 : 1);
    }
  }

  // hit returns the place at a point of the canvas.
  hit(x, y) {
    const track = Math.floor((y - this.top + this.scroller.scrollTop) / trackHeight);
    if (y < this.top) return null;
    if (this.model.tracks[track]?.fold) return this.place(track, 0);
    const position = this.positionAt(x);
    const place = x >= this.left && this.nearest(track, position);
    return place && this.distance(place, position) * this.scale <= 2 ? place : null;
  }
}
