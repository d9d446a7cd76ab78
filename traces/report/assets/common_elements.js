// Elements and numbers. Data reaches the page only as text nodes and attributes, never as markup.

const COLOURS = [
  '#3b76d1', '#e58a2e', '#2fa37a', '#c9527e', '#8a66cc', '#c2a71f', '#2ea5bf', '#a8694a', '#7da33a',
  '#d9574a'
];
const GREY = '#9aa3ae';

function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === 'function') {
      element.addEventListener(name, value);
    } else if (value !== undefined) {
      element.setAttribute(name, value);
    }
  }
  element.append(...children.flat(3).filter(child => child || child === 0));
  return element;
}

function html(tag, attributes = {}, ...children) {
  return fill(document.createElement(tag), attributes, children);
}

function svg(tag, attributes = {}, ...children) {
  return fill(document.createElementNS('http://www.w3.org/2000/svg', tag), attributes, children);
}

function showPage(title, subtitle, ...parts) {
  document.title = title;
  document.querySelector('main').replaceChildren();
  fill(document.querySelector('main'), {}, [html('h1', {}, title), note(subtitle), parts]);
}

function note(text) { return html('p', {class: 'note'}, text); }

function section(title, explanation, ...content) {
  return html('section', {}, html('h2', {}, title), note(explanation), content);
}

function pair(...sections) { return html('div', {class: 'pair'}, sections); }

// Each is a label, a value and a remark.
function keyFigures(figures) {
  return html(
      'div', {class: 'figures'},
      figures.filter(Boolean).map(
          ([label, value, remark]) => html(
              'div', {class: 'figure'}, html('span', {class: 'note'}, label), html('b', {}, value),
              html('span', {class: 'note'}, remark))));
}

function legend(entries) {
  const swatch = colour => html('i', {style: `background:${colour}`});
  return html(
      'div', {class: 'legend'},
      entries.map(([name, colour]) => html('span', {}, swatch(colour), name)));
}

// `numbers` lists the columns that are aligned to the right.
function tableRow(tag, cells, numbers) {
  const cell = (content, index) =>
      html(tag, {class: numbers.includes(index) ? 'number' : undefined}, content);
  return html('tr', {}, cells.map(cell));
}

function table(names, rows, numbers = []) {
  const body = rows.map(row => Array.isArray(row) ? tableRow('td', row, numbers) : row);
  return html(
      'table', {}, html('thead', {}, tableRow('th', names, numbers)), html('tbody', {}, body));
}

function choice(label, options, chosen, change) {
  const list =
      options.map(name => html('option', {selected: name === chosen ? '' : undefined}, name));
  return html(
      'label', {}, `${label} `,
      html('select', {change: event => change(options[event.target.selectedIndex])}, list));
}

function number(value) {
  if (typeof value !== 'number') return value ?? '';
  if (Math.abs(value) >= 1000) return Math.round(value).toLocaleString('en');
  return String(Number(value.toPrecision(3)));
}

function scaled(value, units) {
  if (value === 0) return '0';
  let index = 0;
  for (; index + 1 < units.length && Math.abs(value) >= 999.5; ++index) value /= 1000;
  return `${number(value)} ${units[index]}`;
}

const time = ms => scaled(ms * 1e6, ['ns', 'µs', 'ms', 's']);
const size = bytes => scaled(bytes, ['B', 'kB', 'MB', 'GB', 'TB']);
const energy = mj => scaled(mj * 1e6, ['nJ', 'µJ', 'mJ', 'J']);
const power = mw => scaled(mw, ['mW', 'W']);
const percent = share => `${(100 * share).toFixed(share < 0.0995 ? 1 : 0)}%`;

// Unlike Math.max, these take a list of any length.
const largest = values => values.reduce((a, b) => Math.max(a, b), -Infinity);
const smallest = values => values.reduce((a, b) => Math.min(a, b), Infinity);
