// The page of a sweep.

const MOST_ROWS = 2000;

const shortKey = key => key.replace(/^hardware\./, '');
const settingText = value => typeof value === 'string' ? value : JSON.stringify(value) ?? '';

function designText(point) {
  return Object.entries(point.settings)
      .map(([key, value]) => `${shortKey(key)} = ${settingText(value)}`)
      .join(', ');
}

function figuresText(point, sweep) {
  return sweep.objectives.map(({metric}) => `${metric} ${number(point.metrics[metric])}`)
      .join(', ');
}

function verdictOf(point) {
  if (point.status !== 'ok') return point.status;
  return !point.constraints_met ? 'missed' : point.pareto_within_constraints ? 'front' : 'met';
}

function answerSection(sweep) {
  const design = (heading, point) => point && [
    html('h3', {}, `${heading}: point ${point.point}`),
    html('p', {}, designText(point), html('br'), figuresText(point, sweep)), note(point.reason)
  ];
  if (!sweep.points.some(point => Object.keys(point.constraints ?? {}).length)) return null;
  const best = sweep.points[sweep.smallest_within_constraints];
  return section(
      'Answer', 'Designs are ranked by their estimated area.',
      design('The smallest that meets the constraints', best),
      design(
          best ? 'Of the smaller ones, the closest fails' :
                 'None meets the constraints. The closest',
          sweep.points[sweep.next_smaller]));
}

function paretoPlot(sweep, across, up) {
  const points = sweep.points.filter(
      point => [across, up].every(metric => typeof point.metrics?.[metric] === 'number'));
  const axis = metric => {
    const values = points.map(point => point.metrics[metric]);
    const [low, high] = [smallest(values), largest(values)];
    if (low > 0 && high > 30 * low)
      return {title: metric, low: low / 1.2, high: high * 1.2, logarithmic: true};
    const room = (high - low || Math.abs(high) || 1) / 20;
    return {title: metric, low: low - room, high: high + room};
  };
  const plot = new Plot(axis(across), axis(up), 1100, 440);
  const looks = {missed: [3, GREY, 0.4], met: [3.5, COLOURS[0], 0.55], front: [5, COLOURS[1], 1]};
  for (const [verdict, [radius, fill, opacity]] of Object.entries(looks)) {
    for (const point of points.filter(each => verdictOf(each) === verdict)) {
      const title = `point ${point.point}\n${designText(point)}\n${figuresText(point, sweep)}`;
      plot.dot(point.metrics[across], point.metrics[up], radius, {fill, opacity}, title);
    }
  }
  return plot.element;
}

function paretoSection(sweep) {
  const metrics = sweep.metrics.filter(
      metric => sweep.points.some(point => typeof point.metrics?.[metric] === 'number'));
  if (!metrics.length) return null;
  const goals = sweep.objectives.map(({metric}) => metric);
  let [across, up] = [goals.length > 1 ? goals.at(-1) : 'area_mm2', goals[0]];
  const holder = html('div');
  const draw = () => holder.replaceChildren(paretoPlot(sweep, across, up));
  draw();
  const aims =
      sweep.objectives.map(({metric, goal}) => `${goal === 'max' ? 'high' : 'low'} ${metric}`);
  return section(
      'Pareto front',
      `A design is on the front if no other that meets the constraints beats it in all of: ${
          aims.join(', ')}.`,
      html(
          'div', {class: 'controls'}, choice('Up', metrics, up, name => draw(up = name)),
          choice('Across', metrics, across, name => draw(across = name))),
      holder, legend([
        ['on the front', COLOURS[1]], ['meets the constraints', COLOURS[0]], ['misses one', GREY]
      ]));
}

// Empty cells go last either way.
function compare(a, b, direction) {
  if (a == null || b == null) return (a == null) - (b == null);
  return direction * (a < b ? -1 : a > b ? 1 : 0);
}

function tableSection(sweep) {
  const verdictCell = point => html(
      'span', {class: point.constraints_met ? 'good' : 'bad', title: point.reason},
      verdictOf(point));
  const column = (name, value, cell = point => number(value(point))) => ({name, value, cell});
  const columns = [
    column('point', point => point.point, point => String(point.point)),
    ...sweep.keys.map(
        key => column(
            shortKey(key), point => point.settings[key],
            point => settingText(point.settings[key]))),
    column('verdict', verdictOf, verdictCell),
    ...sweep.metrics.map(metric => column(metric, point => point.metrics?.[metric])),
    column(
        'reason', point => point.reason,
        point => html('div', {style: 'white-space:nowrap'}, point.reason))
  ];
  const numbers = columns.slice(0, -1).map((_, index) => index);
  const holder = html('div', {class: 'scroll'});
  const filters = {
    all: () => true,
    'that meet the constraints': point => point.constraints_met,
    'on the front': point => point.pareto_within_constraints
  };
  let [order, direction, filter] = [columns[0], 1, 'all'];
  const draw = () => {
    const points = sweep.points.filter(filters[filter])
                       .sort((a, b) => compare(order.value(a), order.value(b), direction));
    const heading = each => html(
        'button', {click: () => draw([order, direction] = [each, each === order ? -direction : 1])},
        each.name, each === order && (direction > 0 ? '\u00a0▲' : '\u00a0▼'));
    const rows = points.slice(0, MOST_ROWS).map(point => columns.map(each => each.cell(point)));
    holder.replaceChildren(table(columns.map(heading), rows, numbers));
  };
  draw();
  const cut = sweep.points.length > MOST_ROWS ? ` It shows the first ${MOST_ROWS}.` : '';
  return section(
      'Points', `Click a heading to sort. sweep.csv has the same table.${cut}`,
      html(
          'div', {class: 'controls'},
          choice('Show', Object.keys(filters), filter, name => draw(filter = name))),
      holder);
}

function show(sweep) {
  const count = test => number(sweep.points.filter(test).length);
  const isExtrapolated = sweep.points.some(point => point.mode?.includes('extrapolated'));
  showPage(
      `Sweep ${sweep.sweep}`,
      `Each point is one simulated design${isExtrapolated ? ', extrapolated from samples' : ''}. ` +
          'Energy, power and area are estimates.',
      keyFigures([
        ['Points', count(() => true), `over ${sweep.keys.length} keys`],
        ['Meet the constraints', count(point => point.constraints_met), ''],
        ['On the front', count(point => point.pareto_within_constraints), ''],
        ['Could not run', count(point => point.status !== 'ok'), '']
      ]),
      answerSection(sweep), paretoSection(sweep), tableSection(sweep));
}
