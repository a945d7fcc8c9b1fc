"use strict";

// Gives each account an x and a y. Ties pull and accounts push, and nothing is left to chance.
function layOut(accounts, ties) {
  const size = accounts.length;
  const [x, y, pushX, pushY] = Array.from({ length: 4 }, () => new Float64Array(size));
  const mass = new Float64Array(size).fill(1);
  const springs = ties.map(([from, to, , weight]) => [from, to, Math.min(3, 1 + Math.log(Math.max(1, weight)))]);
  for (const [from, to] of springs) {
    mass[from] += 1;
    mass[to] += 1;
  }
  const total = mass.reduce((sum, each) => sum + each, 0);
  const reach = Math.sqrt(total) * 3;
  for (let at = 0; at < size; at++) {
    const radius = reach * Math.sqrt((at + 0.5) / size);
    x[at] = radius * Math.cos(at * 2.4);
    y[at] = radius * Math.sin(at * 2.4);
  }
  const rounds = size > 500 ? 200 : 400;
  for (let round = 0; round < rounds; round++) {
    for (let one = 0; one < size; one++) {
      // The pull to the centre keeps unconnected parts in sight.
      pushX[one] -= 0.09 * mass[one] * x[one];
      pushY[one] -= 0.09 * mass[one] * y[one];
      for (let other = one + 1; other < size; other++) {
        const dx = x[one] - x[other];
        const dy = y[one] - y[other];
        const push = (mass[one] * mass[other]) / (dx * dx + dy * dy + 1);
        pushX[one] += dx * push;
        pushY[one] += dy * push;
        pushX[other] -= dx * push;
        pushY[other] -= dy * push;
      }
    }
    for (const [from, to, strength] of springs) {
      const dx = (x[from] - x[to]) * strength;
      const dy = (y[from] - y[to]) * strength;
      pushX[from] -= dx;
      pushY[from] -= dy;
      pushX[to] += dx;
      pushY[to] += dy;
    }
    const longest = reach * 0.15 * (1 - round / rounds) ** 2;
    for (let at = 0; at < size; at++) {
      const step = Math.min(0.5 / mass[at], longest / (Math.hypot(pushX[at], pushY[at]) || 1));
      x[at] += pushX[at] * step;
      y[at] += pushY[at] * step;
      pushX[at] = pushY[at] = 0;
    }
  }
  accounts.forEach((account, at) => Object.assign(account, { x: x[at], y: y[at] }));
  fillTheFrame(accounts);
  moveApart(accounts);
}

// Turns the long axis to the horizontal, and scales to about the canvas's pixels.
function fillTheFrame(accounts) {
  const sum = (value) => accounts.reduce((total, account) => total + value(account), 0);
  const angle = Math.atan2(2 * sum(({ x, y }) => x * y), sum(({ x, y }) => x * x - y * y)) / 2;
  const [cos, sin] = [Math.cos(angle), Math.sin(angle)];
  for (const account of accounts) {
    Object.assign(account, { x: account.x * cos + account.y * sin, y: account.y * cos - account.x * sin });
  }
  const span = (name) => Math.max(...accounts.map((each) => each[name])) - Math.min(...accounts.map((each) => each[name]));
  const [across, up] = [780 / (span("x") || 1), 560 / (span("y") || 1)];
  for (const account of accounts) {
    account.x *= Math.min(across, 1.5 * up);
    account.y *= Math.min(up, 1.5 * across);
  }
}

function moveApart(accounts) {
  const most = Math.max(...accounts.map((account) => account.in_degree));
  const radii = accounts.map((account) => radiusFor(account.in_degree, most, accounts.length));
  for (let round = 0; round < 30; round++) {
    accounts.forEach((one, at) => {
      for (let next = at + 1; next < accounts.length; next++) {
        const other = accounts[next];
        const dx = one.x - other.x;
        const dy = one.y - other.y;
        const needed = radii[at] + radii[next] + 4;
        if (dx * dx + dy * dy >= needed * needed) continue;
        const push = (needed / (Math.hypot(dx, dy) || 1) - 1) / 2;
        Object.assign(one, { x: one.x + dx * push, y: one.y + dy * push });
        Object.assign(other, { x: other.x - dx * push, y: other.y - dy * push });
      }
    });
  }
}

function radiusFor(degree, most, crowd) {
  return (crowd > 400 ? 0.75 : 1) * (2.6 + 9 * (degree / Math.max(4, most)) ** 0.7);
}

// The nodes and links that the controls leave. A node is an account, or an actor with its accounts.
function visibleNetwork(data, { layers, hop, level }) {
  const isShown = (account) => layers.has(account.layer) && account.discovered_hop <= hop;
  const nodes = [];
  const nodesOf = data.accounts.map(() => []);
  const add = (label, places, isActor) => {
    const accounts = places.map((place) => data.accounts[place]);
    const mean = (name) => accounts.reduce((sum, account) => sum + account[name], 0) / accounts.length;
    const isFetched = accounts.some((account) => account.state === "fetched" && account.hop <= hop);
    const id = `${isActor} ${label} ${accounts[0].key}`;
    const node = { id, label, accounts, isActor, isFetched, x: mean("x"), y: mean("y"), links: [] };
    node.degree = accounts.reduce((sum, account) => sum + account.in_degree, 0);
    nodes.push(node);
    places.forEach((place) => nodesOf[place].push(node));
  };
  for (const actor of level === "actors" ? data.actors : []) {
    const places = actor.accounts.filter((place) => isShown(data.accounts[place]));
    if (places.length) add(actor.name, places, true);
  }
  data.accounts.forEach((account, place) => {
    if (isShown(account) && !nodesOf[place].length) add(account.label, [place], false);
  });
  const links = [];
  for (const [from, to, kind, weight] of data.ties) {
    for (const source of nodesOf[from]) {
      for (const target of nodesOf[to].filter((node) => node !== source)) {
        const link = { source, target, kind, weight };
        links.push(link);
        source.links.push(link);
        target.links.push(link);
      }
    }
  }
  return { nodes: nodes.sort((one, other) => other.degree - one.degree), links };
}

