// The page: a summary, and each section that the data has something for.

function summarize() {
  $("#title").textContent = data.title;
  document.title = data.title ? `${data.title} – passtime` : "passtime";
  $("#verdict").append(...(data.verdict ?? []).map((text) => el("p", {}, text)));
  $("#verdict").hidden = !data.verdict;
  for (const [name, value] of data.diff ? [["Old", data.diff.old], ["New", data.diff.new]] : (data.facts ?? [])) {
    if (value) $("#summary").append(el("div", {}, el("dt", {}, name), el("dd", {}, value)));
  }
  const notes = data.notes ?? [];
  if (data.missing) {
    const runs = plural(sum(data.missing.map(({ count }) => count)), "run");
    notes.push(`No row counts the ${runs} that the traces left out as too short or too many. Their time went to the spans around them, if any.`);
  }
  $("#notes").append(...notes.map((text) => el("p", {}, text)));
  $("#notes").hidden = notes.length === 0;
  if (!data.diff) return;
  $("#legend").append(...legend(data.diff));
  $("#legend").hidden = false;
  $("#details h2").textContent = `By ${detailNoun}`;
}

function addView(id, content, make) {
  if (!content) return null;
  const section = $(id);
  section.hidden = false;
  views.push(make(section, content));
  // The fragment is taken, so the link scrolls by hand.
  const link = el("a", { href: `#at=${section.id}` }, section.querySelector("h2").textContent);
  link.onclick = (event) => {
    event.preventDefault();
    update({ at: section.id });
    section.scrollIntoView();
  };
  $("nav").append(link);
  return views.at(-1);
}

// addLists adds those that lead, or else the others, before a section.
function addLists(leading, next) {
  for (const list of (data.lists ?? []).filter(({ leads = false }) => leads === leading)) {
    next.before(el("section", { id: list.id }, el("div", { className: "heading" }, el("h2", {}, list.title))));
    addView(`#${list.id}`, list, listTable);
  }
}

// followScroll keeps the section that the reader is at in the state. The last ones may never reach the
// top of the window, so one that a link has led to stays while all of it shows.
function followScroll() {
  const top = parseFloat(getComputedStyle(document.documentElement).scrollPaddingTop);
  const sections = [...document.querySelectorAll("section:not([hidden])")];
  const named = sections.find(({ id }) => id === state.get("at"))?.getBoundingClientRect();
  if (scrollY > 0 && named?.top >= top - 1 && named.bottom <= innerHeight + 1) return;
  const atEnd = scrollY + innerHeight >= document.documentElement.scrollHeight - 1;
  const section = atEnd ? sections.at(-1) : sections.find((s) => s.getBoundingClientRect().bottom > top + 40);
  update({ at: scrollY > 0 ? (section?.id ?? null) : null }, amendment);
}

summarize();
views.push(controls());
addView("#problems", data.problems, problemsTable);
const strip = addView("#schedule", data.schedule?.path && data.schedule, (section, schedule) => new Strip(section, schedule));
addLists(true, $("#savings"));
addView("#savings", data.schedule?.rows, savingsTable);
addLists(false, $("#path"));
addView("#path", data.schedule?.path, pathTable);
addView("#cores", (data.schedule?.forecast || data.schedule?.idle) && data.schedule, coresView);
addView("#waits", data.schedule?.waits, waitsTable);
addView("#timers", data.rows, timersTable);
addView("#flame", data.tree, (section, tree) => new FlameGraph(section, tree));
const timeline = addView("#timeline", data.timeline, (section, events) => new Timeline(section, events));
addView("#overall", data.overall, overallTable);
addView("#open", data.open, openTable);
addView("#stats", data.stats, statsTable);
addView("#totals", data.diff?.totals, totalsTable);
addView("#passes", data.diff?.passes, passesTable);
addView("#details", data.diff?.details, detailsTable);
$("#empty").hidden = views.length > 1;
$("#keys").hidden = !data.tree && !data.timeline && !data.schedule;
showViews();

// A section must not scroll beneath the header, which takes more lines in a narrower window.
function padForHeader() {
  const header = $("header");
  document.documentElement.style.scrollPaddingTop = `${12 + (getComputedStyle(header).position === "sticky" ? header.offsetHeight : 0)}px`;
}
padForHeader();
addEventListener("resize", padForHeader);

// After a reload, Back or Forward, the browser knows better where the reader was.
if (performance.getEntriesByType("navigation")[0]?.type === "navigate") {
  const section = [...document.querySelectorAll("section")].find(({ id }) => id === state.get("at"));
  section?.scrollIntoView();
  if (!section || section.id === "timers" || section.id === "passes") $("tr.more")?.previousSibling.scrollIntoView({ block: "nearest" });
}
addEventListener("scroll", followScroll);
