// The tree of scopes as a flame graph, with the outermost on top. Returns how to redraw it.

function showFlame() {
  const ROW = 20;
  const TONES = { range: "host", module: "exposed", operator: "compute", all: "queued" };
  const onDevice = report.scopes.some((scope) => scope.device_ns > 0);
  byId("flame-section").hidden = !onDevice && report.scopes.every((scope) => scope.depth === 1);
  if (byId("flame-section").hidden) return () => {};

  const outermost = report.scopes.filter((scope) => scope.depth === 1);
  const root = {
    kind: "all", name: "all", depth: 0, children: [], host_self_ns: 0,
    host_ns: sum(outermost, "host_ns"),
    device_ns: sum(outermost, "device_ns") + report.unscoped_device_ns,
    device_self_ns: report.unscoped_device_ns,
  };
  const path = [root];
  for (const scope of report.scopes) {
    path[scope.depth] = { ...scope, parent: path[scope.depth - 1], children: [] };
    path[scope.depth - 1].children.push(path[scope.depth]);
  }

  const canvas = byId("flame");
  const choice = byId("flame-time");
  choice.value = onDevice ? "device" : "host";
  choice.hidden = !onDevice;
  const total = (scope) => scope[`${choice.value}_ns`];
  let focus = root;
  let boxes = [];

  function layOut(scope, x, width) {
    if (width < 1) return;
    boxes.push({ scope, x, width });
    for (const child of [...scope.children].sort((a, b) => total(b) - total(a))) {
      const part = width * total(child) / (total(scope) || 1);
      layOut(child, x, part);
      x += part;
    }
  }

  function draw() {
    const full = canvas.clientWidth;
    boxes = [];
    for (let outer = focus.parent; outer; outer = outer.parent) {
      boxes.push({ scope: outer, x: 0, width: full });
    }
    layOut(focus, 0, full);
    const pen = penFor(canvas, ROW * (1 + Math.max(0, ...boxes.map((box) => box.scope.depth))));
    for (const { scope, x, width } of boxes) {
      const y = scope.depth * ROW;
      pen.globalAlpha = scope.depth < focus.depth ? 0.5 : 1;
      pen.fillStyle = color(TONES[scope.kind]);
      pen.fillRect(x, y, Math.max(width - 1, 1), ROW - 1);
      if (width < 24) continue;
      pen.save();
      pen.clip(new Path2D(`M${x} ${y}h${width - 4}v${ROW}H${x}z`));
      pen.fillStyle = "#fff";
      const label = `${scope.name}  ${time(total(scope))}`;
      pen.fillText(pen.measureText(label).width < width - 8 ? label : scope.name, x + 4, y + ROW / 2);
      pen.restore();
    }
  }

  const scopeAt = (x, y) => boxes.find((box) => box.scope.depth === Math.floor(y / ROW)
    && x >= box.x && x < box.x + box.width)?.scope;
  addTip(canvas, (x, y) => {
    const scope = scopeAt(x, y);
    if (!scope) return null;
    const both = (side) => `${side} ${time(scope[`${side}_ns`])}, self ${time(scope[`${side}_self_ns`])}`;
    return [scope.name, [scope.count && `${count(scope.count)} ×`, both("host"),
      onDevice && both("device")].filter(Boolean).join(" · ")];
  });
  canvas.onclick = (event) => {
    focus = scopeAt(event.offsetX, event.offsetY) ?? focus;
    draw();
  };
  choice.onchange = draw;
  return draw;
}
