// Fills in what Neo4j Browser remembers between visits, and goes on to it.
// Any site can link here, so nothing but the password is taken from the address.
const FOLDER = "layercrawl";
const stored = (name) => JSON.parse(localStorage.getItem(`neo4j.${name}`));
const store = (name, value) => localStorage.setItem(`neo4j.${name}`, JSON.stringify(value));

const favourites = Object.entries(saved.queries).map(([name, content]) => ({
  id: `${FOLDER}-${name}`,
  folder: FOLDER,
  content,
}));
store("documents", [...(stored("documents") ?? []).filter(({ id }) => !id?.startsWith(`${FOLDER}-`)), ...favourites]);
store("folders", [...(stored("folders") ?? []).filter(({ id }) => id !== FOLDER), { id: FOLDER, name: FOLDER }]);
store("settings", { ...stored("settings"), initCmd: saved.defaults });
// By default, accounts that were not fetched would be blank, and every tie would read TIE.
store("grass", stored("grass") ?? {
  "node.Account": { color: "#8dc3ec", "border-color": "#1f78b4", "text-color-internal": "#1f2933", caption: "{handle}" },
  "node.Message": { color: "#ecdcb0", "border-color": "#c9a94d", "text-color-internal": "#1f2933", caption: "{key}" },
  "node.Actor": { color: "#f2a477", "border-color": "#d55e00", "text-color-internal": "#1f2933", caption: "{name}" },
  ...Object.fromEntries(["TIE", "RECEPTION", "CURATION"].map((type) => [`relationship.${type}`, { caption: "{kind}" }])),
});

async function goOn() {
  const host = (await (await fetch("/", { headers: { Accept: "application/json" } })).json()).bolt_direct;
  const next = { cmd: "edit", arg: saved.queries.draw_network };
  const password = location.hash.slice(1);
  if (password) {
    const id = "$$discovery";
    const connection = { id, name: id, type: "bolt", host, username: "neo4j", password };
    store("connections", {
      allConnectionIds: [id],
      connectionsById: { [id]: { ...connection, authEnabled: true, authenticationMethod: "NATIVE" } },
      activeConnection: id,
    });
  } else {
    next.dbms = host.replace("//", "//neo4j@");
  }
  location.replace(`./?${new URLSearchParams(next).toString().replaceAll("+", "%20")}`);
}

goOn();
