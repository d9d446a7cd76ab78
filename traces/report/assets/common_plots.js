// Bars, and plots with two axes.

// A row is a label, its pieces and a remark. A piece has a `size`, `colour` and `title`, and
// follows the one before unless it has a `start`.
function bars(rows, total) {
  const track = pieces => {
    let end = 0;
    return html('div', {class: 'track'}, pieces.filter(piece => piece.size > 0).map(piece => {
      const start = piece.start ?? end;
      end = start + piece.size;
      const place = `left:${100 * start / total}%;width:${100 * piece.size / total}%`;
      return html('i', {title: piece.title, style: `${place};background:${piece.colour}`});
    }));
  };
  return html(
      'div', {class: 'bars'},
      rows.map(([label, pieces,
                 remark]) => [html('span', {}, label), track(pieces), html('span', {}, remark)]));
}

function evenTicks(low, high, count) {
  const rough = (high - low) / count;
  const magnitude = 10 ** Math.floor(Math.log10(rough));
  const step = magnitude * [1, 2, 5, 10].find(factor => factor * magnitude >= rough);
  const ticks = [];
  for (let index = Math.ceil(low / step); index * step <= high && ticks.length < 50; ++index)
    ticks.push(index * step);
  return ticks;
}

function decadeTicks(low, high) {
  const factors = high / low > 3000 ? [1] : [1, 2, 5];
  const ticks = [];
  for (let exponent = Math.floor(Math.log10(low)); 10 ** exponent <= high; ++exponent)
    ticks.push(...factors.map(factor => factor * 10 ** exponent));
  return ticks.filter(tick => tick >= low && tick <= high);
}

// An axis has a `title`, `low` and `high`, and may be `logarithmic` or have a `format`.
class Plot {
  constructor(xAxis, yAxis, width = 530, height = 280) {
    this.element = svg('svg', {viewBox: `0 0 ${width} ${height}`, role: 'img'});
    this.element.setAttribute('aria-label', `${yAxis.title} over ${xAxis.title}`);
    const [left, right, top, bottom] = [62, width - 16, 10, height - 38];
    this.right = right;
    const [across, up] = [Plot.scale(xAxis, left, right), Plot.scale(yAxis, bottom, top)];
    [this.x, this.y] = [across.place, up.place];
    for (const [x, text] of across.ticks) {
      this.add('line', {class: 'grid', x1: x, x2: x, y1: top, y2: bottom});
      this.add('text', {x, y: bottom + 14, 'text-anchor': 'middle'}, text);
    }
    for (const [y, text] of up.ticks) {
      this.add('line', {class: 'grid', x1: left, x2: right, y1: y, y2: y});
      this.add('text', {x: left - 6, y: y + 4, 'text-anchor': 'end'}, text);
    }
    this.add('text', {x: (left + right) / 2, y: height - 5, 'text-anchor': 'middle'}, xAxis.title);
    const turned = `translate(11 ${(top + bottom) / 2}) rotate(-90)`;
    this.add('text', {transform: turned, 'text-anchor': 'middle'}, yAxis.title);
  }

  static scale(axis, from, to) {
    const warp = axis.logarithmic ? Math.log : value => value;
    const [low, high] = [axis.low, axis.high > axis.low ? axis.high : axis.low + 1];
    const place = value =>
        from + (to - from) * (warp(value) - warp(low)) / (warp(high) - warp(low));
    const values = axis.logarithmic ? decadeTicks(low, high) : evenTicks(low, high, 6);
    return {place, ticks: values.map(value => [place(value), (axis.format ?? number)(value)])};
  }

  add(tag, attributes, ...children) {
    return this.element.appendChild(svg(tag, attributes, ...children));
  }

  path(points) {
    return points.map(([x, y]) => `${this.x(x).toFixed(1)},${this.y(y).toFixed(1)}`).join(' ');
  }

  line(points, stroke) {
    this.add('polyline', {points: this.path(points), fill: 'none', stroke, 'stroke-width': 2});
  }

  area(points, fill) {
    const outline = [[points[0][0], 0], ...points, [points.at(-1)[0], 0]];
    this.add('polygon', {points: this.path(outline), fill});
  }

  dot(x, y, radius, attributes, title) {
    return this.add(
        'circle', {cx: this.x(x), cy: this.y(y), r: radius, ...attributes},
        svg('title', {}, title));
  }

  limit(value, text) {
    const y = this.y(value);
    this.add(
        'line',
        {x1: 62, x2: this.right, y1: y, y2: y, stroke: 'var(--bad)', 'stroke-dasharray': 5});
    this.add('text', {x: this.right - 4, y: y - 4, 'text-anchor': 'end'}, text);
  }
}
