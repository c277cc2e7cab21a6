// The state of the page is the URL's fragment, and nothing else. A control only calls
// update, and each view's show draws what the state says. So a link, a reload, Back and
// Forward need no code of their own.
//
// Anyone can write a fragment. Its values are only compared with the page's own, or
// read as numbers.

let state = new URLSearchParams(location.hash.slice(1));
const views = [];

function showViews() {
  for (const view of views) view.show();
}

// wholeNumber reads a key that holds one, or returns null.
function wholeNumber(key) {
  return /^\d{1,15}$/.test(state.get(key)) ? Number(state.get(key)) : null;
}

// changes returns a function that tells whether its arguments differ from the last time.
function changes() {
  let last;
  return (...values) => {
    const differ = !last || values.some((value, i) => value !== last[i]);
    last = values;
    return differ;
  };
}

// A change that is part of whatever came before it, such as scrolling.
const amendment = Symbol();
let lastGesture;

// update sets keys, and removes those that are null. Successive updates by the same
// gesture, such as typing or dragging, are one step of the history.
function update(values, gesture = Symbol()) {
  const next = new URLSearchParams(state);
  for (const [key, value] of Object.entries(values)) {
    if (value === null) next.delete(key);
    else next.set(key, value);
  }
  if (String(next) === String(state)) return;
  const continues = gesture === lastGesture || gesture === amendment;
  if (!continues) saveAddress();
  state = next;
  // Browsers refuse to change the address as often as a pointer moves.
  if (continues) pendingSave ||= setTimeout(saveAddress, 150);
  else history.pushState(null, "", address());
  if (gesture !== amendment) lastGesture = gesture;
  showViews();
}

// reorder is update for a change after which the tables start from their first page.
function reorder(values, gesture) {
  const pages = [...state.keys()].filter((key) => key.endsWith("page"));
  update({ ...Object.fromEntries(pages.map((key) => [key, null])), page: firstPage(), ...values }, gesture);
}

// A link that names no page means that of the open row, so the first then has to be named.
const firstPage = () => (state.has("open") ? 1 : null);

// openKeys opens a row, or none. The tables within a row have keys that start with "open.".
function openKeys(key) {
  const within = [...state.keys()].filter((name) => name.startsWith("open.")).map((name) => [name, null]);
  return { ...Object.fromEntries(within), open: key };
}

const address = () => `#${String(state).replace(/%2C|%2F/g, decodeURIComponent)}`;

let pendingSave = 0;
function saveAddress() {
  if (pendingSave) history.replaceState(null, "", address());
  clearTimeout(pendingSave);
  pendingSave = 0;
}

// The browser also sends this when the reader edits the fragment.
onpopstate = () => {
  clearTimeout(pendingSave);
  pendingSave = 0;
  lastGesture = undefined;
  state = new URLSearchParams(location.hash.slice(1));
  showViews();
};
