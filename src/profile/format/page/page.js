// Names come from a binary, so they enter the page only as text nodes and attribute values.
"use strict";

const byId = (id) => document.getElementById(id);
const report = JSON.parse(byId("report").textContent);
const grouped = (number) => Math.round(number).toLocaleString("en-US");
const percent = (share, digits = 1) => `${(100 * share).toFixed(digits)}%`;
const densityText = (density) => (density >= 100 ? grouped(density) : density.toFixed(1));
const sum = (list) => list.reduce((total, item) => total + item.count, 0);

function make(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

const cell = (text, className = "") => make("td", { className }, text);
const nameCell = (name, ...more) => make("td", { className: "name", title: name }, name, ...more);

function barCell(share, text = percent(share)) {
  const bar = cell(text, "bar");
  bar.style.setProperty("--share", percent(share));
  return bar;
}

function drawOverview() {
  document.title = `${report.binary} – pgen report`;
  byId("binary").textContent = report.binary;
  byId("subtitle").textContent = report.event
    ? `${grouped(report.samples)} samples of ${report.event}${report.branch_stacks ? ", with branch stacks" : ""}`
    : "from counts files";
  byId("verdict").textContent = report.enough ? "Enough" : "Thin";
  byId("verdict").className = report.enough ? "enough" : "";
  byId("verdict-detail").textContent =
    `The functions with ${+(100 * report.density_cutoff).toFixed(4)}% of the counts reach a density of ` +
    densityText(report.density) + (report.enough ? `; ${report.density_needed} is needed.` : ` (${report.verdict}).`);
  byId("notes").append(...report.notes.map((note) => make("li", {}, note)));
  const binaries = report.binaries.slice(0, 6).map(({ name, count }) => ({ name: name.split("/").pop(), count }));
  drawCounts("binaries", binaries, report.samples);
  drawCounts("data", report.data, report.accesses);
  drawCounts("vtables", report.vtables, report.accesses);
}

function drawCounts(id, list, total) {
  byId(id).closest("section").hidden = list.length === 0;
  for (const { name, count } of list)
    byId(id).append(make("tr", {}, barCell(count / total), cell(grouped(count)), nameCell(name)));
}

function drawComparison() {
  if (!report.moved) return;
  byId("comparison").hidden = false;
  byId("similarity").textContent = `${percent(report.similarity)} similar; shares are of the code that ran`;
  const headings = ["This", "Other", "Moved"].map((text) => make("th", {}, text));
  byId("moved").append(make("tr", {}, ...headings, make("th", { className: "name" }, "Function")));
  for (const { name, share, other_share } of report.moved) {
    const moved = `${share > other_share ? "+" : ""}${(100 * (share - other_share)).toFixed(1)}`;
    byId("moved").append(make("tr", {}, barCell(share), barCell(other_share), cell(moved), nameCell(name)));
  }
}

function drawCurve() {
  const draw = (tag, attributes, text = "") => {
    const element = document.createElementNS(byId("curve").namespaceURI, tag);
    for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
    element.textContent = text;
    byId("curve").append(element);
  };
  const [left, right, top, bottom] = [40, 384, 8, 132];
  const highest = Math.ceil(Math.log10(Math.max(report.curve[0]?.[1] ?? 1, report.density_needed, 10)));
  const lowest = report.density < 1 ? -2 : 0;
  const x = (share) => left + share * (right - left);
  const y = (density) => bottom - (Math.max(Math.log10(density) - lowest, 0) / (highest - lowest)) * (bottom - top);
  const compact = new Intl.NumberFormat("en-US", { notation: "compact" });
  for (let power = lowest; power <= highest; power++) {
    draw("line", { x1: left, x2: right, y1: y(10 ** power), y2: y(10 ** power) });
    draw("text", { x: left - 5, y: y(10 ** power) + 3, "text-anchor": "end" }, compact.format(10 ** power));
  }
  for (const share of [0, 0.25, 0.5, 0.75, 1])
    draw("text", { x: x(share), y: bottom + 14, "text-anchor": "middle" }, percent(share, 0));
  const steps = report.curve.map(([share, density]) => `V${y(density)}H${x(share)}`);
  draw("path", { d: `M${left},${bottom}${steps.join("")}V${bottom}` });
  draw("line", { class: "needed", x1: left, x2: right, y1: y(report.density_needed), y2: y(report.density_needed) });
  draw("text", { x: left + 5, y: y(report.density_needed) - 3 }, "needed");
  draw("circle", { cx: x(report.density_cutoff), cy: y(report.density), r: 3 });
}

function drawHeat() {
  const start = BigInt(report.heat_start), size = report.heat_cell_size, hottest = Math.max(...report.heat);
  const hex = (index) => `0x${(start + BigInt(index * size)).toString(16)}`;
  const owners = []; // the hottest function in each cell
  for (const owner of report.functions) {
    const offset = Number(BigInt(owner.address) - start);
    for (let index = Math.floor(offset / size); index * size < offset + owner.size; index++) owners[index] ??= owner;
  }
  byId("heat-caption").textContent = `${hex(0)} to ${hex(report.heat.length)}, ${grouped(size)} bytes to a cell`;
  report.heat.forEach((bytes, index) => {
    const square = make("i", { title: hex(index) });
    if (bytes > 0) {
      square.className = "link";
      square.style.setProperty("--share", percent((bytes / hottest) ** 0.3));
      square.title += ` ${owners[index]?.name ?? ""}`;
      square.onclick = () => owners[index] && select(owners[index], true);
    }
    byId("heat").append(square);
  });
}

// Frames come each before its callees, so a frame starts where the last one at its depth ended.
function placeFrames() {
  const next = [0];
  const frames = report.flame.map(([name, depth, samples, isInlined]) => {
    const start = (next[depth + 1] = next[depth]);
    next[depth] += samples;
    return { name, depth: depth + 1, start, samples, isInlined };
  });
  return [{ name: "all", depth: 0, start: 0, samples: next[0] }, ...frames];
}

function drawFlame(frames, focus) {
  const rowHeight = 20, shown = [];
  let deepest = 0;
  for (const frame of frames) {
    const left = Math.max(frame.start - focus.start, 0) / focus.samples;
    const width = Math.min((frame.start + frame.samples - focus.start) / focus.samples, 1) - left;
    if (!(width > 0.001)) continue;
    const box = make("div", { className: frame.isInlined ? "inlined" : "" }, width > 0.02 ? frame.name : "");
    box.title = `${frame.name}\n${grouped(frame.samples)} samples, ${percent(frame.samples / frames[0].samples)}`;
    Object.assign(box.style, { left: percent(left, 3), width: percent(width, 3), top: `${frame.depth * rowHeight}px` });
    box.style.setProperty("--hue", 12 + ([...frame.name].reduce((hash, c) => hash + c.charCodeAt(0), 0) % 32));
    box.onclick = () => drawFlame(frames, frame);
    shown.push(box);
    deepest = Math.max(deepest, frame.depth);
  }
  byId("flame").replaceChildren(...shown);
  byId("flame").style.height = `${(deepest + 1) * rowHeight}px`;
}

const MOST_ROWS = 500;
const COLUMNS = { share: "Share", density: "Density", covered: "Covered", size: "Bytes", name: "Function" };
const table = { key: "share", isAscending: false, selected: null };

function drawFunctions() {
  const heading = ([key, label]) => {
    const sortByThis = () => {
      Object.assign(table, { key, isAscending: key === table.key ? !table.isAscending : key === "name" });
      drawFunctions();
    };
    const ariaSort = key !== table.key ? null : table.isAscending ? "ascending" : "descending";
    return make("th", { className: key, ariaSort }, make("button", { onclick: sortByThis }, label));
  };
  const row = (item) =>
    make("tr", { className: item === table.selected ? "link selected" : "link", onclick: () => select(item) },
      barCell(item.share), cell(densityText(item.density), item.density < report.density_needed ? "thin" : ""),
      cell(percent(item.covered, 0)), cell(grouped(item.size)), nameCell(item.name));
  const wanted = byId("search").value.toLowerCase(), sign = table.isAscending ? 1 : -1;
  const found = report.functions.filter((item) => item.name.toLowerCase().includes(wanted));
  found.sort((a, b) => sign * ((a[table.key] > b[table.key]) - (a[table.key] < b[table.key])));
  byId("functions").tHead.rows[0].replaceChildren(...Object.entries(COLUMNS).map(heading));
  byId("functions").tBodies[0].replaceChildren(...found.slice(0, MOST_ROWS).map(row));
  const shown = Math.min(found.length, MOST_ROWS);
  byId("function-count").textContent =
    `${shown < report.function_count ? `${grouped(shown)} of ` : ""}${grouped(report.function_count)}`;
}

function sourceText(item, instruction) {
  let text = `${instruction.file}:${instruction.line}`;
  for (let index = instruction.scope; index !== 0; index = item.scopes[index].parent)
    text += `  in ${item.scopes[index].name}, from line ${item.scopes[index].call_line}`;
  return text;
}

function blockRows(item, block, hottest) {
  const facts = [`density ${densityText(block.density)}`];
  if (block.taken !== null) facts.push(`${percent(block.taken, 0)} taken`);
  if (block.mispredicted !== null) facts.push(`${percent(block.mispredicted, 0)} mispredicted`);
  const heading = make("td", { colSpan: 3 }, make("b", {}, `count ${grouped(block.count)}`), `  ·  ${facts.join("  ·  ")}`);
  const rows = [make("tr", { className: "block" }, heading)];
  const aside = (className, text) => rows.push(make("tr", { className }, cell(""), cell(""), nameCell(text)));
  let lastSource = "";
  for (const instruction of block.instructions) {
    const source = "file" in instruction ? sourceText(item, instruction) : "";
    if (source && source !== lastSource) aside("source", source);
    lastSource = source;
    const { samples, address, text, callee, targets = [], vtables = [] } = instruction;
    rows.push(make("tr", {}, barCell(samples / hottest, samples ? grouped(samples) : ""), cell(address.slice(2), "faint"),
      nameCell(text, make("span", { className: "callee" }, callee ? ` ${callee}` : ""))));
    for (const [verb, list] of [["to", targets], ["from", vtables]])
      for (const { name, count } of list.slice(0, 8)) aside("target", `  ${percent(count / sum(list), 0)} ${verb} ${name}`);
  }
  return rows;
}

function select(item, isElsewhere = false) {
  table.selected = item;
  drawFunctions();
  byId("listing-name").replaceChildren(make("span", { title: item.name }, item.name));
  const listing = make("table", {}), blocks = item.blocks ?? [];
  const hottest = blocks.flatMap((block) => block.instructions).reduce((most, { samples }) => Math.max(most, samples), 1);
  let busiest = null;
  for (const block of blocks) {
    const rows = blockRows(item, block, hottest), work = block.count * block.instructions.length;
    if (!busiest || work > busiest.work) busiest = { work, row: rows[0] };
    listing.append(...rows);
  }
  const advice = `Only the hottest functions are listed here. For this one: pgen report --function=${item.address} …`;
  byId("listing").replaceChildren(item.blocks ? listing : make("p", { className: "faint" }, advice));
  byId("listing").scrollTop = busiest?.row.offsetTop ?? 0;
  if (isElsewhere) byId("listing-name").scrollIntoView({ behavior: "smooth" });
}

document.documentElement.classList.toggle("dark", matchMedia("(prefers-color-scheme: dark)").matches);
byId("theme").onclick = () => document.documentElement.classList.toggle("dark");
byId("search").oninput = drawFunctions;
byId("flame-caption").textContent =
  `${report.call_chains ? "calls, and paler inline frames" : "functions, and paler inline frames"}; click to zoom`;
byId("flame").closest("section").hidden = report.flame.length === 0;
drawOverview();
drawComparison();
drawCurve();
drawHeat();
const allFrames = placeFrames();
drawFlame(allFrames, allFrames[0]);
if (report.functions.length > 0) select(report.functions[0]);
