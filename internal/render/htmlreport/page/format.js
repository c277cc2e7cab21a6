// The snapshot, and the ways in which its text and numbers are shown.

const $ = (selector) => document.querySelector(selector);
const data = JSON.parse($("#data").textContent);
const strings = data.strings;

// Each figure of the rows is also a column under its name. One that the table lacks is all zeros,
// and a value that is unknown is negative.
const figures = data.rows?.figures ?? [];
if (data.rows) {
  const zeros = data.rows.name.map(() => 0);
  for (const name of ["count", "self", "wait", "total", "max", "cpu", "alloc", "peak"]) data.rows[name] = zeros;
  for (const { name, values } of figures) data.rows[name] = values;
}

// el makes an element. A string among the children becomes a text node, which
// is the only way that users' text enters the document.
function el(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children.filter(Boolean));
  return element;
}

const note = (text) => el("p", { className: "note" }, text);

const tailLength = 24;

// clipped shows a name on one line. What does not fit goes from the middle, since
// a path or a symbol says most at its end. A click shows it whole.
function clipped(text) {
  const short = 14;
  let cut = text.length <= short ? text.length : Math.max(Math.ceil(text.length / 2), text.length - tailLength);
  if (/[\udc00-\udfff]/.test(text[cut] ?? "")) cut++;
  const tail = cut < text.length && el("span", {}, el("bdi", { dir: "ltr" }, text.slice(cut)));
  return el("span", { className: "clipped", title: text }, el("span", {}, text.slice(0, cut)), tail);
}

// toldApart returns a long name whole, with its first difference marked, if one of the others starts and ends
// as it does. Clipping would leave the two alike. Otherwise it returns null.
function toldApart(text, others) {
  const [head, tail] = [text.slice(0, 8), text.slice(-tailLength)];
  const alike = others.filter((other) => other !== text && other.startsWith(head) && other.endsWith(tail));
  if (alike.length === 0) return null;
  const parting = (other) => {
    let at = 0;
    while (text[at] === other[at]) at++;
    return at;
  };
  let from = Math.max(...alike.map(parting));
  while (from > 0 && /[\w\ud800-\udbff]/.test(text[from - 1])) from--;
  const [word] = text.slice(from).match(/^\w+|^.?/su);
  return el("span", { className: "whole apart" }, text.slice(0, from), el("mark", {}, word), text.slice(from + word.length));
}

// copyable is clipped, with ways to see the name whole and to copy it. Others are the names that are shown beside it.
function copyable(text, others = []) {
  const name = toldApart(text, others) ?? clipped(text);
  const whole = () => {
    name.className = "whole";
    getSelection().selectAllChildren(name);
  };
  name.addEventListener("click", whole, { once: true });
  const copy = el("button", { className: "copy", title: "Show the whole name, and copy it" }, "Copy");
  copy.onclick = () => {
    whole();
    document.execCommand("copy"); // a page served over plain HTTP has no navigator.clipboard
  };
  return el("div", { className: "copyable" }, name, text && copy);
}

const indices = (length) => Array.from({ length }, (_, i) => i);
const sum = (numbers) => numbers.reduce((a, b) => a + b, 0);
const integer = new Intl.NumberFormat("en-US").format;
const plural = (n, noun) => `${integer(n)} ${noun}${n === 1 ? "" : "s"}`;
const share = (part, whole) => (whole ? `${fixed((100 * part) / whole, 1)}%` : "–");

// fixed rounds as the text reports do. They take a tie to the even digit, where toFixed takes it up.
function fixed(value, digits) {
  const tie = Math.abs(value * 2 ** (digits + 1)) % 2 === 1;
  return (tie ? (2 * Math.round((value * 10 ** digits) / 2)) / 10 ** digits : value).toFixed(digits);
}

const units = ["ns", "µs", "ms", "s"];

// scaled has three significant digits, as in the text reports.
function scaled(value, units) {
  if (value === 0) return "0";
  let unit = 0;
  for (; unit < units.length - 1 && Math.abs(value) >= 999.5; unit++) value /= 1000;
  const size = Math.abs(value);
  return fixed(value, unit === 0 || size >= 99.95 ? 0 : size >= 9.995 ? 1 : 2) + units[unit];
}

const duration = (ns) => scaled(ns, units);
const bytes = (n) => scaled(n, ["B", "kB", "MB", "GB", "TB"]);
const formats = { ns: duration, bytes, number: integer };
const orDash = (format) => (value) => (value > 0 ? format(value) : "–");

// instant has as many digits as tell apart two instants that are step apart.
function instant(ns, step) {
  const unit = Math.min(units.length - 1, Math.floor(Math.log10(Math.max(1, Math.abs(ns))) / 3));
  const decimals = Math.max(0, 3 * unit - Math.floor(Math.log10(step)));
  return ns === 0 ? "0" : (ns / 1000 ** unit).toFixed(decimals) + units[unit];
}

// A name has one color throughout the page. Hues go round in order of total
// time, so that the costliest timers differ.
const hues = [250, 58, 155, 355, 300, 95, 200, 28, 128, 328, 275, 178];
const colors = new Uint8Array(strings.length).map((_, name) => name % hues.length);
if (data.rows) {
  const { name, title, total } = data.rows;
  const totals = new Map();
  name.forEach((name, i) => totals.set(name, (totals.get(name) ?? 0) + total[i]));
  [...totals].sort((a, b) => b[1] - a[1]).forEach(([name], rank) => (colors[name] = rank % hues.length));
  title.forEach((title, i) => (colors[title] = colors[name[i]]));
}

// firstWhere finds where a predicate that is false and then true turns true.
function firstWhere(list, predicate, low = 0) {
  let high = list.length;
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (predicate(list[middle])) high = middle;
    else low = middle + 1;
  }
  return low;
}
