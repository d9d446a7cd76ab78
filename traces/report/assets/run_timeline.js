// The engines' timeline. A stretch is [start, end, time occupied, operator, commands], in ns.

class Timeline {
  constructor() {
    this.margin = 92;
    this.readout = note('\u00a0');
    this.key = html('div');
    this.canvas = html('canvas', {
      role: 'img',
      'aria-label': 'What each engine does over time',
      wheel: event => {
        event.preventDefault();
        this.zoom(event.deltaY > 0 ? 1.3 : 1 / 1.3, this.timeAt(event.offsetX));
      },
      pointermove: event => event.buttons ? this.drag(event.movementX) : this.point(event),
      dblclick: () => this.view(0, this.end)
    });
    new ResizeObserver(() => this.draw()).observe(this.canvas);
  }

  load({engines, operators}) {
    this.rows = Object.entries(engines);
    this.operators = operators;
    this.rowHeight = this.rows.length > 16 ? 14 : 26;
    this.canvas.style.height = `${this.rows.length * this.rowHeight + 22}px`;
    const stretches = this.rows.flatMap(([, row]) => row);
    this.end = Math.max(1, largest(stretches.map(stretch => stretch[1])));
    this.used = [...new Set(stretches.map(stretch => stretch[3]))].sort((a, b) => a - b);
    this.key.replaceChildren(legend(this.used.map(id => [this.nameOf(id), this.colourOf(id)])));
    this.view(0, this.end);
  }

  nameOf(id) { return this.operators[id] || 'control'; }

  colourOf(id) { return COLOURS[this.used.indexOf(id) % COLOURS.length]; }

  pixelsPerNs() { return (this.canvas.clientWidth - this.margin) / this.span; }

  timeAt(x) { return this.first + (x - this.margin) / this.pixelsPerNs(); }

  view(first, span) {
    this.span = Math.min(this.end, Math.max(20, span));
    this.first = Math.max(0, Math.min(this.end - this.span, first));
    this.draw();
  }

  zoom(factor, centre = this.first + this.span / 2) {
    this.view(centre - (centre - this.first) * factor, this.span * factor);
  }

  drag(pixels) { this.view(this.first - pixels / this.pixelsPerNs(), this.span); }

  point({offsetX, offsetY}) {
    const [engine, row] = this.rows[Math.floor(offsetY / this.rowHeight)] ?? ['', []];
    const at = this.timeAt(offsetX);
    const found =
        row.find(stretch => stretch[1] >= at && stretch[0] <= at + 1 / this.pixelsPerNs());
    if (!found) return;
    const [start, end, occupied, id, commands] = found;
    const merged = `${commands} commands that fill ${percent(occupied / (end - start))} of `;
    this.readout.textContent = `${engine}, ${this.nameOf(id)}: ${commands > 1 ? merged : ''}` +
        `${time((end - start) / 1e6)}, from ${time(start / 1e6)}`;
  }

  draw() {
    const {clientWidth: width, clientHeight: height} = this.canvas;
    if (!width) return;
    [this.canvas.width, this.canvas.height] = [width * devicePixelRatio, height * devicePixelRatio];
    const pen = this.canvas.getContext('2d');
    const ink = getComputedStyle(this.readout).color;
    const scale = this.pixelsPerNs();
    const place = ns => this.margin + Math.max(0, ns - this.first) * scale;
    pen.scale(devicePixelRatio, devicePixelRatio);
    pen.font = '11px system-ui, sans-serif';
    this.rows.forEach(([engine, row], index) => {
      const bottom = (index + 1) * this.rowHeight - 3;
      pen.fillStyle = ink;
      pen.fillText(engine, 0, bottom - this.rowHeight / 2 + 6);
      for (const [start, end, occupied, id] of row) {
        if (end < this.first || start > this.first + this.span) continue;
        const tall = (this.rowHeight - 4) * Math.min(1, occupied / Math.max(1, end - start));
        const wide = place(end) - place(start);
        pen.fillStyle = this.colourOf(id);
        pen.fillRect(place(start), bottom - tall, wide > 5 ? wide - 0.7 : wide + 0.3, tall);
      }
    });
    pen.fillStyle = ink;
    const ticks = evenTicks(this.first, this.first + this.span, width / 130);
    const [unit, name] = this.end > 2e6 ? [1e6, 'ms'] : [1e3, 'µs'];
    for (const tick of ticks) {
      pen.fillRect(place(tick), height - 22, 1, 6);
      pen.fillText(`${Number((tick / unit).toFixed(6))} ${name}`, place(tick) + 3, height - 6);
    }
  }
}

function timelineSection(timelines) {
  if (!timelines.length) return null;
  const timeline = new Timeline();
  const names = timelines.map(each => each.phase);
  const button = (text, click) => html('button', {click}, text);
  timeline.load(timelines[0]);
  return section(
      'Engine timeline',
      'The first layer of a phase. Scroll to zoom, and drag to move. A low bar stands for ' +
          'several commands with gaps between them. The traces have more detail.',
      html(
          'div', {class: 'controls'},
          choice('Phase', names, names[0], name => timeline.load(timelines[names.indexOf(name)])),
          button('Zoom in', () => timeline.zoom(0.4)), button('Zoom out', () => timeline.zoom(2.5)),
          button('All', () => timeline.view(0, timeline.end))),
      timeline.canvas, timeline.key, timeline.readout);
}
