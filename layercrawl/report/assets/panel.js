// The controls, and the panel beside the drawing. Crawled text only ever enters the page as text nodes.
const LISTED = 15;
const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);
const palettes = { layer: new Map(data.layers), group: new Map(data.groups ?? []) };
const colourOf = (account) => palettes[byId("colour").value].get(account[byId("colour").value]);
const counted = (number, noun) => `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;
const folded = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

const dot = (colour) => element("span", { className: "dot", style: `background: ${colour}` });
const remark = (text) => element("p", { className: "faint" }, text);

function entry(node, aside) {
  const parts = [dot(colourOf(node.accounts[0])), element("bdi", {}, node.label), element("small", { title: aside }, aside)];
  return element("button", { onclick: () => pick(node), title: node.accounts[0].key }, ...parts);
}

function facts(account) {
  const state = `${account.state}${account.hop ? ` in hop ${account.hop}` : ""}${account.truncated ? ", truncated" : ""}`;
  const isLink = /^https?:\/\//i.test(account.url ?? "");
  const rows = [
    ["key", isLink ? element("a", { href: account.url, target: "_blank", rel: "noreferrer" }, account.key) : account.key],
    ["state", state],
    ["found", account.discovered_hop ? `in hop ${account.discovered_hop}` : "as a seed"],
    ["pointed to by", counted(account.in_degree, "account")],
    ["points to", `${account.state === "fetched" ? "" : "at least "}${counted(account.out_degree, "account")}`],
    ...account.details.map(([name, value]) => [name.replaceAll("_", " "), value]),
  ];
  return element("dl", {}, ...rows.flatMap(([name, value]) => [element("dt", {}, name), element("dd", { dir: "auto" }, value)]));
}

function neighbours(node, title, own, other) {
  const links = node.links.filter((link) => link[own] === node).sort((one, next) => next.weight - one.weight);
  const entries = links.map((link) => entry(link[other], `${link.kind} × ${link.weight}`));
  return entries.length ? [element("h3", {}, title), ...entries] : [];
}

function panelContent() {
  const { picked, matches } = view;
  if (picked) {
    return [
      element("h2", {}, element("bdi", {}, picked.label)),
      ...(picked.isActor ? [remark(`An actor with ${counted(picked.accounts.length, "drawn account")}`)] : []),
      ...picked.accounts.map(facts),
      ...neighbours(picked, "Drawn ties from it", "source", "target"),
      ...neighbours(picked, "Drawn ties to it", "target", "source"),
    ];
  }
  const ranked = (nodes, most) => nodes.slice(0, most).map((node) => entry(node, node.degree.toLocaleString("en")));
  if (matches) return [element("h3", {}, `${matches.size} found among those drawn`), ...ranked([...matches], 100)];
  const groups = byId("colour").value === "group" ? data.groups : [];
  return [
    ...groups.map(([name, colour]) => element("div", {}, dot(colour), element("bdi", {}, name))),
    element("h3", {}, "Most pointed to"),
    ...ranked(view.network.nodes, LISTED),
    remark("Click an account for details. Drag to move, and zoom with Ctrl and the wheel."),
  ];
}

function pick(node) {
  view.picked = node;
  if (node) view.bringIntoSight(node);
  byId("panel").replaceChildren(...panelContent());
  byId("panel").scrollTop = 0;
  view.draw();
}

function update() {
  const checked = [...byId("layers").querySelectorAll("input:checked")];
  const layers = new Set(checked.map((box) => data.layers[box.value][0]));
  const [hop, level] = [Number(byId("hop").value), byId("level").value];
  const { nodes, links } = (view.network = visibleNetwork(data, { layers, hop, level }));
  const wanted = folded(byId("search").value.trim().replace(/^@/, ""));
  const names = (node) => [node.label, ...node.accounts.flatMap(({ key, label, url }) => [key, label, url ?? ""])];
  view.matches = wanted ? new Set(nodes.filter((node) => names(node).some((name) => folded(name).includes(wanted)))) : null;
  const actors = nodes.filter((node) => node.isActor).length;
  const accounts = counted(nodes.length - actors, "account");
  const who = level === "actors" ? `${counted(actors, "actor")} (ringed), ${accounts} with no actor,` : accounts;
  byId("shown").textContent = `${who} and ${counted(links.length, "tie")} are drawn.`;
  byId("hop-shown").textContent = hop ? `${hop} of ${data.hops}` : "seeds";
  pick(nodes.find((node) => node.id === view.picked?.id) ?? null);
}

layOut(data.accounts, data.ties);
const view = new View(byId("canvas"), colourOf, pick);
for (const id of ["layers", "hop", "level", "colour"]) byId(id).addEventListener("input", update);
byId("search").addEventListener("input", () => {
  view.picked = null;
  update();
});
byId("search").addEventListener("keydown", ({ key }) => key === "Enter" && pick([...(view.matches ?? [])][0] ?? null));
document.addEventListener("keydown", ({ key }) => key === "Escape" && pick(null));
byId("zoom-in").onclick = () => view.zoom(1.5);
byId("zoom-out").onclick = () => view.zoom(1 / 1.5);
byId("fit").onclick = () => view.fit();
update();
view.fit();
