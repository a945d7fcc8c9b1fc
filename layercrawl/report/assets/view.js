// Draws the network on a canvas, which can be moved, zoomed and clicked.
class View {
  constructor(canvas, colourOf, onPick) {
    Object.assign(this, { canvas, colourOf, network: { nodes: [], links: [] }, scale: 1, x: 0, y: 0 });
    this.picked = this.hovered = this.matches = null;
    let dragged = null;
    canvas.addEventListener("pointerdown", (event) => {
      dragged = { x: event.clientX, y: event.clientY, distance: 0 };
      canvas.setPointerCapture(event.pointerId);
    });
    canvas.addEventListener("pointermove", (event) => {
      if (dragged) {
        const [dx, dy] = [event.clientX - dragged.x, event.clientY - dragged.y];
        dragged = { x: event.clientX, y: event.clientY, distance: dragged.distance + Math.hypot(dx, dy) };
        this.x -= dx / this.scale;
        this.y -= dy / this.scale;
      } else if (this.hovered === this.nodeAt(event)) {
        return;
      }
      this.hovered = this.nodeAt(event);
      canvas.style.cursor = this.hovered ? "pointer" : "";
      this.draw();
    });
    canvas.addEventListener("pointerup", (event) => {
      if (dragged?.distance < 5) onPick(this.nodeAt(event));
      dragged = null;
    });
    canvas.addEventListener("pointercancel", () => (dragged = null));
    canvas.addEventListener("wheel", (event) => {
      if (!event.ctrlKey && !event.metaKey) return; // a plain wheel scrolls the page
      event.preventDefault();
      this.zoom(Math.exp(-Math.max(-30, Math.min(30, event.deltaY)) / 100), event.offsetX, event.offsetY);
    });
    new ResizeObserver(() => this.fit()).observe(canvas);
  }

  place(node) {
    return [
      this.canvas.clientWidth / 2 + (node.x - this.x) * this.scale,
      this.canvas.clientHeight / 2 + (node.y - this.y) * this.scale,
    ];
  }

  radius(node) {
    const { nodes } = this.network;
    return Math.min(1, Math.max(0.5, this.scale)) * radiusFor(node.degree, nodes[0].degree, nodes.length);
  }

  nodeAt({ offsetX, offsetY }) {
    const gap = (node) => {
      const [x, y] = this.place(node);
      return Math.hypot(x - offsetX, y - offsetY);
    };
    const near = this.network.nodes.filter((node) => gap(node) <= this.radius(node) + 4);
    return near.sort((one, other) => gap(one) - gap(other))[0] ?? null;
  }

  fit() {
    const { nodes } = this.network;
    const spans = ["x", "y"].map((name) => {
      const values = nodes.length ? nodes.map((node) => node[name]) : [0];
      this[name] = (Math.min(...values) + Math.max(...values)) / 2;
      return Math.max(...values) - Math.min(...values) || 1;
    });
    this.scale = Math.min((this.canvas.clientWidth - 90) / spans[0], (this.canvas.clientHeight - 60) / spans[1]);
    this.draw();
  }

  zoom(factor, x = this.canvas.clientWidth / 2, y = this.canvas.clientHeight / 2) {
    const shift = (1 - 1 / factor) / this.scale;
    this.x += (x - this.canvas.clientWidth / 2) * shift;
    this.y += (y - this.canvas.clientHeight / 2) * shift;
    this.scale *= factor;
    this.draw();
  }

  bringIntoSight(node) {
    const [x, y] = this.place(node);
    if (x < 0 || y < 0 || x > this.canvas.clientWidth || y > this.canvas.clientHeight) {
      Object.assign(this, { x: node.x, y: node.y });
    }
  }

  draw() {
    const { canvas, picked } = this;
    const { nodes, links } = this.network;
    canvas.width = canvas.clientWidth * devicePixelRatio;
    canvas.height = canvas.clientHeight * devicePixelRatio;
    const pen = canvas.getContext("2d");
    pen.scale(devicePixelRatio, devicePixelRatio);
    const neighbours = picked?.links.flatMap((link) => [link.source, link.target]);
    const lit = picked ? new Set([picked, ...neighbours]) : this.matches;
    const places = new Map(nodes.map((node) => [node, this.place(node)]));

    const faint = Math.min(0.6, Math.max(0.07, 8 / Math.sqrt(links.length)));
    for (const link of links) {
      const isLit = link.source === picked || link.target === picked;
      pen.globalAlpha = isLit ? 0.7 : lit ? faint / 4 : faint;
      this.drawLink(pen, link, places, isLit);
    }
    for (const node of [...nodes].reverse()) {
      pen.globalAlpha = !lit || lit.has(node) ? 1 : 0.15;
      this.drawNode(pen, node, ...places.get(node));
    }
    pen.globalAlpha = 1;
    const named = nodes.filter((node) => (lit ? lit.has(node) : true));
    const first = [this.hovered, picked, ...named.filter((node) => node.isActor)].filter((node) => places.has(node));
    this.drawLabels(pen, [...new Set([...first, ...named])], places);
  }

  drawLink(pen, { source, target, weight }, places, hasArrow) {
    const [[fromX, fromY], [toX, toY]] = [places.get(source), places.get(target)];
    pen.strokeStyle = pen.fillStyle = this.colourOf(source.accounts[0]);
    pen.lineWidth = Math.min(3, 0.7 + 0.5 * Math.log(Math.max(1, weight)));
    pen.beginPath();
    pen.moveTo(fromX, fromY);
    pen.lineTo(toX, toY);
    pen.stroke();
    if (!hasArrow) return;
    const angle = Math.atan2(fromY - toY, fromX - toX);
    const gap = this.radius(target) + 1;
    const [tipX, tipY] = [toX + gap * Math.cos(angle), toY + gap * Math.sin(angle)];
    pen.beginPath();
    pen.moveTo(tipX, tipY);
    for (const side of [-0.4, 0.4]) pen.lineTo(tipX + 8 * Math.cos(angle + side), tipY + 8 * Math.sin(angle + side));
    pen.fill();
  }

  // An actor has a slice for each colour among its accounts.
  drawNode(pen, node, x, y) {
    const colours = [...new Set(node.accounts.map(this.colourOf))];
    const circle = (radius, style, width) => {
      pen.beginPath();
      pen.arc(x, y, radius, 0, 2 * Math.PI);
      Object.assign(pen, { strokeStyle: style, lineWidth: width });
      pen.stroke();
    };
    colours.forEach((colour, at) => {
      const turn = (2 * Math.PI) / colours.length;
      pen.beginPath();
      pen.moveTo(x, y);
      pen.arc(x, y, this.radius(node), at * turn, (at + 1) * turn);
      pen.fillStyle = node.isFetched ? colour : "#fff";
      pen.fill();
    });
    circle(this.radius(node), node.isFetched ? "#fff" : colours[0], node.isFetched ? 1 : 1.4);
    if (node === this.picked || node.isActor) circle(this.radius(node) + 2, "#1f2933", node === this.picked ? 2.5 : 1.2);
  }

  drawLabels(pen, nodes, places) {
    const taken = [];
    Object.assign(pen, { font: "11px system-ui, sans-serif", textAlign: "center" });
    for (const node of nodes) {
      const letters = [...node.label];
      const text = letters.length > 32 ? `${letters.slice(0, 31).join("")}…` : node.label;
      const half = pen.measureText(text).width / 2;
      const [centre, middle] = places.get(node);
      if (centre < 0 || middle < 0 || centre > this.canvas.clientWidth || middle > this.canvas.clientHeight) continue;
      const x = Math.max(half + 4, Math.min(this.canvas.clientWidth - half - 4, centre));
      const y = middle - this.radius(node) - 5;
      if (taken.some((box) => Math.abs(box.x - x) < box.half + half + 14 && Math.abs(box.y - y) < (this.picked ? 18 : 60))) continue;
      pen.fillStyle = "rgb(255 255 255 / 0.85)";
      pen.beginPath();
      pen.roundRect(x - half - 3, y - 11, 2 * half + 6, 15, 4);
      pen.fill();
      pen.fillStyle = "#1f2933";
      pen.fillText(text, x, y);
      if (taken.push({ x, y, half }) === (this.picked ? 20 : 10)) break;
    }
  }
}

