// Where the time went: by operator, by engine, and against the roofline.

const BOUNDS = {
  mac: ['the MAC array', COLOURS[1]],
  dram: ['DRAM bandwidth', COLOURS[0]],
  vector: ['the vector unit', COLOURS[2]],
  dma: ['a DMA engine', COLOURS[6]],
  sram: ['SRAM banks', COLOURS[3]],
  pacing: ['the power limit', COLOURS[4]],
  latency: ['waits between short steps', GREY]
};

const ENGINE_STATES = {
  busy: ['working', COLOURS[2]],
  dram: ['waits for DRAM', COLOURS[0]],
  sram: ['for SRAM banks', COLOURS[3]],
  mac: ['for the MAC array', COLOURS[1]],
  vector: ['for the vector unit', COLOURS[5]],
  dma: ['for a DMA engine', COLOURS[6]],
  other_cores: ['for other cores', COLOURS[4]],
  idle: ['has nothing to do', 'var(--line)']
};

function operatorSection(phases) {
  const shown = new Set();
  const parts = phases.map(([name, phase]) => {
    const operators = phase.operators.filter(op => op.time_ms > 0.002 * phase.time_ms)
                          .sort((a, b) => b.time_ms - a.time_ms)
                          .slice(0, 12);
    const rows = operators.map(op => {
      const [cause, colour] = BOUNDS[op.bound];
      shown.add(op.bound);
      const piece = {size: op.time_ms, colour, title: `limited by ${cause}`};
      return [op.name, [piece], `${time(op.time_ms)} · ${percent(op.time_ms / phase.time_ms)}`];
    });
    return [
      html('h3', {}, `${name}: ${time(phase.time_ms)}, limited by ${BOUNDS[phase.bound][0]}`),
      bars(rows, operators[0]?.time_ms)
    ];
  });
  return section(
      'Where the time went',
      'Each operator, summed over all layers. The colour says what limits it.', parts,
      legend([...shown].map(bound => BOUNDS[bound])));
}

function stallSection(phases) {
  const shown = new Set();
  const parts = phases.map(([name, phase]) => {
    const rows = Object.entries(phase.stalls).map(([engine, stalls]) => {
      const times = {busy: stalls.busy_ms, ...stalls.stalled_by_ms, idle: stalls.idle_ms};
      const pieces = Object.entries(times).filter(([, ms]) => ms > 0.001 * phase.time_ms);
      return [
        engine, pieces.map(([cause, ms]) => {
          const state = ENGINE_STATES[cause.replace(/\d+$/, '')];
          shown.add(state);
          return {size: ms, colour: state[1], title: `${cause}: ${time(ms)}`};
        }),
        `works ${percent(stalls.busy_ms / phase.time_ms)}`
      ];
    });
    return [html('h3', {}, name), html('div', {class: 'scroll'}, bars(rows, phase.time_ms))];
  });
  return section(
      'Why each engine waited',
      'The MAC array multiplies, the vector unit does the rest, and DMA engines move data.', parts,
      legend(Object.values(ENGINE_STATES).filter(state => shown.has(state))));
}

// Each takes the first free line near its dot.
function labelDots(plot, dots) {
  const taken = dots.map(
      ({x, y, radius}) =>
          ({left: plot.x(x) - radius, right: plot.x(x) + radius, line: plot.y(y) + 4}));
  for (const {op, x, y, radius} of dots) {
    const width = 6.2 * op.name.length;
    const fitsRight = plot.x(x) + radius + width < plot.right;
    const left = fitsRight ? plot.x(x) + radius + 3 : plot.x(x) - radius - 3 - width;
    const isFree = line => !taken.some(
        box => Math.abs(box.line - line) < 11 && left < box.right && box.left < left + width);
    const line = [10, 22, 34, 46, 58].map(drop => plot.y(y) + drop).find(isFree);
    if (line === undefined) continue;
    taken.push({left, right: left + width, line});
    const [x2, y2] = [fitsRight ? left - 1 : left + width, line - 4];
    plot.add('line', {x1: plot.x(x), y1: plot.y(y), x2, y2, stroke: GREY, 'stroke-width': 0.6});
    plot.add('text', {x: left, y: line}, op.name);
  }
}

function rooflineSection(result, phases) {
  const dots = phases.flatMap(([name, phase], index) => {
    return phase.operators.filter(op => op.macs > 0 && op.dram_bytes > 0 && op.tops > 0).map(op => {
      const share = op.time_ms / phase.time_ms;
      const x = 2 * op.macs / op.dram_bytes;
      return {op, name, share, x, y: op.tops, radius: 3 + 6 * share ** 0.5, colour: COLOURS[index]};
    });
  });
  if (!dots.length) return null;
  const peak = largest(dots.map(({op}) => op.tops / op.mac_utilization));
  const slope = result.peak_dram_gbps / 1e3;
  const ridge = peak / slope;
  const low = smallest([ridge, ...dots.map(dot => dot.x)]) / 2;
  const high = largest([ridge, ...dots.map(dot => dot.x)]) * 3;
  const plot =
      new Plot({title: 'operations per byte of DRAM traffic', low, high, logarithmic: true}, {
        title: 'TOPS',
        low: smallest([low * slope, ...dots.map(dot => dot.y)]) / 2.5,
        high: 2 * largest([peak, ...dots.map(dot => dot.y)]),
        logarithmic: true
      });
  plot.line([[low, low * slope], [ridge, peak], [high, peak]], 'var(--faint)');
  dots.sort((a, b) => b.share - a.share);
  for (const {op, name, x, y, radius, colour} of dots) {
    const title = `${name} ${op.name}: ${number(y)} TOPS, ${time(op.time_ms)}`;
    plot.dot(x, y, radius, {fill: colour, 'fill-opacity': 0.8}, title);
  }
  labelDots(plot, dots.filter(dot => dot.share > 0.04));
  return section(
      'Roofline',
      `The line is the most that ${number(result.peak_dram_gbps)} GB/s and ${number(peak)} TOPS ` +
          'allow. A dot is an operator, sized by its time.',
      plot.element, legend(phases.map(([name], index) => [name, COLOURS[index]])));
}
