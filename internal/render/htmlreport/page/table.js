// A Table shows one page of a list at a time, so the document stays small however long
// the list is. A row is known by its index in the list. The options are
//   label, prefix  its name for screen readers, and the start of its keys in the state
//   rows           the indices, in the order that breaks ties
//   columns()      the columns, which may depend on the metric
//   sortBy()       the title of the column to sort by, unless the state names one
//   group(i)       for the group menu
//   found(i)       whether the search finds a row, though none of its columns match
//   whole()        for a table within a row: whether the search found that row itself. It then
//                  shows all its rows, as it does if the search finds none
//   current(i)     whether a link has led to a row, which is marked, and whose page is shown
//   key(i), open(i)  a row's name in the state, and the view that it opens to
//   total          {column, name, whole, rest(count)}: lines beneath the page for the other rows and for the whole,
//                  which fill the columns that are summed
//   pageSize
//
// A column has a title and either
//   ref(i)     an index into strings; such columns are searched
//   text(i)    other text, or
//   number(i)  a number, shown by format(value, i); it sorts largest first
// and may have a width in pixels, a hint, quiet for a muted color, and cell(i) for content
// of its own. The first is the row's name.
class Table {
  constructor(parent, options) {
    this.options = { label: parent.querySelector("h2, h3")?.textContent, prefix: `${parent.id}.`, pageSize: 10, ...options };
    this.stale = { columns: changes(), order: changes(), shown: changes(), linked: changes(), page: changes(), open: changes() };
    this.head = el("tr");
    this.body = el("tbody");
    this.table = el("table", { ariaLabel: this.options.label }, el("thead", {}, this.head), this.body);
    this.range = el("span", { className: "note", role: "status" });
    // A button that is really disabled would drop the keyboard's focus.
    const turn = (text, by) => {
      const button = el("button", {}, text);
      button.onclick = () => button.ariaDisabled === "true" || this.set({ page: this.page + by > 0 ? this.page + by + 1 : this.first });
      return button;
    };
    this.previous = turn("Previous", -1);
    this.next = turn("Next", 1);
    this.pageSizes = [this.options.pageSize, 50, 500];
    this.sizes = el("select", { ariaLabel: "Rows on a page" }, ...this.pageSizes.map((n) => el("option", { value: n }, `${n} rows`)));
    this.sizes.onchange = () => this.set({ rows: this.sizes.value, page: this.first });
    this.pager = el("div", { className: "pager" }, this.range, this.sizes, this.previous, this.next);
    parent.append(el("div", { className: "table" }, this.table), this.pager);
  }

  get first() { return this.options.open || this.options.current ? firstPage() : null; }

  // linked returns the position of the row that the state names, or -1.
  linked() {
    const { open, key, current } = this.options;
    if (open && state.has("open")) return this.shown.findIndex((i) => key(i) === state.get("open"));
    return current ? this.shown.findIndex(current) : -1;
  }

  set(values) {
    update(Object.fromEntries(Object.entries(values).map(([key, value]) => [this.options.prefix + key, value])));
  }

  show() {
    const { stale, options: { prefix } } = this;
    if (stale.columns(metric)) this.showHead();
    if (stale.order(this.columns, state.get(`${prefix}sort`))) this.sort(state.get(`${prefix}sort`));
    if (stale.shown(this.order, filter)) this.filter();
    const size = this.pageSizes.find((n) => n === wholeNumber(`${prefix}rows`)) ?? this.pageSizes[0];
    if (stale.linked(this.shown, state.get("open"), state.get("open.input"))) this.linkedAt = Math.max(0, this.linked());
    const page = (wholeNumber(`${prefix}page`) ?? 1 + Math.floor(this.linkedAt / size)) - 1;
    if (stale.page(this.shown, size, page, this.options.current && this.linkedAt)) this.showPage(size, page);
    if (this.options.open && stale.open(this.lines, state.get("open"))) this.showOpen();
    this.opened?.show();
  }

  showHead() {
    const flexible = 130;
    const widthOf = ({ width, title }) => Math.max(width, 30 + 8 * title.length); // with room for the heading and its arrow
    this.columns = this.options.columns().filter(Boolean);
    this.head.replaceChildren(...this.columns.map((column) => {
      const sort = () => {
        const descending = column === this.sorted ? !this.descending : column.number;
        this.set({ sort: (descending ? "-" : "") + column.title.toLowerCase(), page: this.first });
      };
      const th = el("th", { scope: "col", className: column.number ? "number" : "" }, el("button", { title: column.hint ?? "", onclick: sort }, column.title));
      th.classList.toggle("centered", Boolean(column.bar));
      if (column.width) th.style.width = `${widthOf(column)}px`;
      return th;
    }));
    this.table.style.minWidth = `${sum(this.columns.map((column) => (column.width ? widthOf(column) : flexible)))}px`;
  }

  // sort takes a column's title in lower case, after a minus sign if the largest comes first.
  sort(wanted) {
    const named = this.columns.find(({ title }) => title.toLowerCase() === wanted?.replace(/^-/, ""));
    const column = (this.sorted = named ?? this.columns.find(({ title }) => title === this.options.sortBy?.()));
    this.descending = named ? wanted.startsWith("-") : Boolean(column?.number);
    this.order = [...this.options.rows];
    if (column) {
      const keys = this.order.map((i) => (column.number ? column.number(i) : cellText(column, i).toLowerCase()));
      const sign = this.descending ? -1 : 1;
      this.order = indices(keys.length)
        .sort((a, b) => (keys[a] < keys[b] ? -sign : keys[a] > keys[b] ? sign : a - b))
        .map((at) => this.order[at]);
    }
    [...this.head.cells].forEach((th, i) => {
      th.ariaSort = this.columns[i] !== column ? null : this.descending ? "descending" : "ascending";
    });
  }

  filter() {
    const { group, found, whole } = this.options;
    const { flags } = filter;
    const searched = this.columns.filter((column) => column.ref);
    this.searched = Boolean(flags) && searched.length > 0;
    this.shown = this.order.filter((i) => (!group || inGroup(group(i))) && (!this.searched || searched.some(({ ref }) => flags[ref(i)]) || found?.(i)));
    if (whole && (whole() || this.shown.length === 0)) this.shown = [...this.order];
  }

  showPage(size, page) {
    const count = this.shown.length;
    const last = Math.max(0, Math.ceil(count / size) - 1);
    this.page = Math.max(0, Math.min(page, last));
    const from = this.page * size;
    const onPage = this.shown.slice(from, from + size);
    const texts = this.columns.map((column) => onPage.map((i) => cellText(column, i)));
    this.lines = onPage.map((i, line) => ({ i, tr: this.row(i, line, texts) }));
    if (this.options.total) this.showTotal(onPage);
    this.body.replaceChildren(...this.lines.map(({ tr }) => tr));

    const filtered = count < this.order.length;
    this.range.textContent =
      (count ? `${integer(from + 1)}–${integer(from + this.lines.length)} of ${integer(count)}` : "No match") +
      (filtered ? ` (${integer(this.order.length)} in all)` : "");
    this.sizes.value = size;
    this.previous.ariaDisabled = this.page === 0;
    this.next.ariaDisabled = this.page === last;
    this.pager.hidden = !filtered && count <= this.pageSizes[0];
  }

  // showTotal adds the lines with which the page's own come to the whole.
  showTotal(onPage) {
    const { column: title, name, whole, rest } = this.options.total;
    const column = this.columns.find((c) => c.title === title);
    const left = whole - sum(onPage.map(column.number));
    const line = (label, value) => el("tr", {}, ...this.columns.map((c, at) =>
      el("td", { className: c.number ? "number" : "" }, at === 0 ? label : c.summed ? c.format(value) : "")));
    this.table.createTFoot().replaceChildren(...(left > 0 ? [line(rest(this.order.length - onPage.length), left)] : []), line(name, whole));
  }

  // row is given the texts of the page, by column and line.
  row(i, line, texts) {
    return el("tr", { ariaCurrent: this.options.current?.(i) ? "true" : null }, ...this.columns.map((column, at) => {
      const text = texts[at][line];
      const content = at === 0 && this.options.open ? this.opener(i, text) : (column.cell?.(i) ?? (column.ref ? copyable(text, texts[at]) : text));
      return el("td", { className: column.number ? "number" : column.quiet ? "quiet" : "" }, content);
    }));
  }

  opener(i, text) {
    const key = this.options.key(i);
    // Closing a row must not turn the page.
    const toggle = () => update({ ...openKeys(state.get("open") === key ? null : key), page: this.page > 0 ? this.page + 1 : null });
    return el("button", { onclick: toggle }, clipped(text));
  }

  showOpen() {
    this.more?.remove();
    this.more = this.opened = null;
    for (const { i, tr } of this.lines) {
      const open = !this.more && this.options.key(i) === state.get("open");
      tr.cells[0].firstChild.ariaExpanded = open;
      if (!open) continue;
      const panels = el("div", { className: "panels" });
      this.opened = this.options.open(i, panels);
      this.more = el("tr", { className: "more" }, el("td", { colSpan: this.columns.length }, panels));
      tr.after(this.more);
    }
  }

  goToFirstMatch() {
    if (!this.searched || this.shown.length === 0) return false;
    this.set({ page: this.first });
    this.body.querySelector("button")?.focus();
    return true;
  }
}

function cellText(column, i) {
  if (column.number) return column.format(column.number(i), i);
  return column.ref ? strings[column.ref(i)] : column.text(i);
}

// numbers makes a column of an array.
const numbers = (title, values, format, hint) => ({ title, hint, width: 70, number: (i) => values[i], format });

// wholeNumbers makes a column of an array that is wide enough for the largest.
function wholeNumbers(title, values, format, hint) {
  const largest = values.reduce((a, b) => Math.max(a, b), 1000);
  return { ...numbers(title, values, format, hint), width: 22 + 9 * integer(largest).length };
}

// barCell shows a figure beside a bar that fills a fraction of the cell.
function barCell(text, fraction, hue, className = "") {
  const bar = el("span", { className });
  bar.style.width = `${100 * fraction}%`;
  bar.style.setProperty("--hue", hue);
  return el("div", { className: "share" }, el("span", { className }, text), el("span", { className: "bar" }, bar));
}
