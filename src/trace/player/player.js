// Shows frames that the engine has already worked out and drawn. Nothing is computed here.
"use strict";

const byId = (id) => document.getElementById(id);
const run = JSON.parse(byId("run").textContent);
const lastFrame = run.frames.length - 1;
let current = 0;
let timer = null;

const svgElement = (name) => document.createElementNS("http://www.w3.org/2000/svg", name);

// What never moves stays between the two groups that each frame fills.
const scene = document.querySelector("#scene .plot");
const under = svgElement("g");
const over = svgElement("g");
scene.replaceChildren(under, ...scene.querySelectorAll(run.still), over);

function addCells(row, tag, texts) {
  texts.forEach((text, column) => {
    const cell = row.appendChild(document.createElement(tag));
    cell.className = run.alignment[column];
    cell.textContent = text;
  });
}

addCells(byId("headings"), "th", run.header);
const tableRows = run.frames.map((frame, index) => {
  const row = byId("steps").appendChild(document.createElement("tr"));
  addCells(row, "td", frame.cells);
  row.addEventListener("click", () => jump(index));
  return row;
});

// Each chart's axis runs from the first frame to the last that is charted.
const cursors = [...document.querySelectorAll("#charts .plot")].map((plot) => {
  const width = plot.width.baseVal.value;
  const cursor = plot.appendChild(svgElement("line"));
  cursor.classList.add("cursor");
  cursor.setAttribute("y2", "100%");
  const drag = (event) => {
    if (event.buttons !== 1) return;
    const toPlot = cursor.parentNode.parentNode.getScreenCTM().inverse();
    const at = new DOMPoint(event.clientX, event.clientY).matrixTransform(toPlot);
    jump(Math.round(run.low + (at.x / width) * (run.high - run.low)));
  };
  plot.ownerSVGElement.addEventListener("pointerdown", drag);
  plot.ownerSVGElement.addEventListener("pointermove", drag);
  return (update) => {
    const x = ((update - run.low) / (run.high - run.low)) * width;
    cursor.setAttribute("transform", `translate(${x} 0)`);
  };
});

// Scrolls the table alone, and never the page.
function reveal(row) {
  const sheet = byId("sheet");
  const top = row.offsetTop - byId("headings").offsetHeight;
  const bottom = row.offsetTop + row.offsetHeight - sheet.clientHeight;
  sheet.scrollTop = Math.max(bottom, Math.min(top, sheet.scrollTop));
}

function show(index) {
  tableRows[current].removeAttribute("aria-current");
  current = Math.max(0, Math.min(lastFrame, index));
  const frame = run.frames[current];
  under.innerHTML = frame.under;
  over.innerHTML = frame.over;
  byId("position").textContent = frame.position;
  byId("story").textContent = frame.story;
  byId("scrub").value = current;
  byId("scrub").setAttribute("aria-valuetext", frame.position);
  cursors.forEach((moveTo) => moveTo(frame.update));
  tableRows[current].setAttribute("aria-current", "step");
  reveal(tableRows[current]);
}

function pause() {
  clearInterval(timer);
  timer = null;
  byId("play").textContent = "Play";
}

function play() {
  pause();
  if (current === lastFrame) show(0);
  byId("play").textContent = "Pause";
  timer = setInterval(() => {
    show(current + 1);
    if (current === lastFrame) pause();
  }, 1000 / byId("speed").value);
}

function jump(index) {
  pause();
  show(index);
}

const actions = {
  first: () => jump(0),
  back: () => jump(current - 1),
  play: () => (timer === null ? play() : pause()),
  next: () => jump(current + 1),
  last: () => jump(lastFrame),
};
const keys = { Home: "first", ArrowLeft: "back", " ": "play", ArrowRight: "next", End: "last" };

for (const [id, action] of Object.entries(actions)) byId(id).addEventListener("click", action);
document.addEventListener("keydown", (event) => {
  const modified = event.altKey || event.ctrlKey || event.metaKey;
  if (modified || !(event.key in keys) || event.target === byId("speed")) return;
  event.preventDefault();
  actions[keys[event.key]]();
});
byId("scrub").max = lastFrame;
byId("scrub").addEventListener("input", (event) => jump(Number(event.target.value)));
byId("speed").value = lastFrame > 400 ? 16 : lastFrame > 30 ? 4 : 1;
byId("speed").addEventListener("change", () => timer !== null && play());

// A link such as run.html#4 opens at that update.
const followLink = () => jump(Number.parseInt(location.hash.slice(1), 10) || 0);
window.addEventListener("hashchange", followLink);
followLink();
