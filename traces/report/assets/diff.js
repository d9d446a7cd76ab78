// The page of two results side by side.

function changeCell({change, is_better}) {
  if (change === null) return '';
  const look = Math.abs(change) < 0.005 || is_better === null ? 'note' : is_better ? 'good' : 'bad';
  return html('span', {class: look}, `${change > 0 ? '+' : ''}${(100 * change).toFixed(1)}%`);
}

function pairOfBars({a, b}) {
  if (typeof a !== 'number' || typeof b !== 'number' || a < 0 || b < 0) return '';
  const bar = (value, colour, place) =>
      html('i', {style: `width:${100 * value / Math.max(a, b)}%;background:${colour};${place}`});
  return html(
      'div', {class: 'track', style: 'width:240px;margin-top:3px'},
      bar(a, COLOURS[0], 'bottom:8px'), bar(b, COLOURS[1], 'top:8px'));
}

function show({a, b, groups}) {
  const sections = groups.map(({title, rows}) => {
    const cells = rows.map(row => {
      return [
        html('div', {style: 'width:34ch;overflow-wrap:anywhere'}, row.name), row.a_text, row.b_text,
        changeCell(row), row.change === null ? '' : pairOfBars(row)
      ];
    });
    return section(
        title, '',
        html('div', {class: 'scroll'}, table(['', 'A', 'B', 'change', ''], cells, [1, 2, 3])));
  });
  showPage(
      'Two runs side by side', 'A change is from A to B.',
      legend([[`A: ${a}`, COLOURS[0]], [`B: ${b}`, COLOURS[1]]]), sections);
}
