// What the compiler placed in SRAM and in DRAM.

const BUFFER_KINDS = [
  ['activations that stay', COLOURS[4]], ['weights, keys and values', COLOURS[0]],
  ['inputs', COLOURS[2]], ['sums and scores', COLOURS[1]], ['outputs', COLOURS[3]], ['other', GREY]
];

function kindOfBuffer(name) {
  const kind = [/^$/, /^stream$/, /input$/, /^(sums|scores)$/, /^output$/].findIndex(
      pattern => pattern.test(name));
  return BUFFER_KINDS.at(kind);
}

function sramRows(plan) {
  const piece = (name, [, colour], start, bytes) =>
      ({start, size: bytes, colour, title: `${name}: ${size(bytes)} at ${start}`});
  const buffer = ([name, {offset, slots, slot_bytes}]) =>
      piece(name, kindOfBuffer(name), offset, slots * slot_bytes);
  const staying = (plan.activations ?? []).filter(each => each.memory === 'sram').map(each => {
    const rows = each.rows_per_core ?? each.shape[0];
    return piece(each.name, BUFFER_KINDS[0], each.offset, rows * each.pitch);
  });
  return Object.entries(plan.buffers).map(([name, buffers]) => {
    const pieces = [...staying, ...Object.entries({stream: plan.stream, ...buffers}).map(buffer)];
    return [
      name, pieces, `${number(largest(pieces.map(each => each.start + each.size)) / 1024)} KiB`
    ];
  });
}

function sramSection(memory, hardware) {
  const capacity = 1024 * hardware.sram.size_kb;
  const plans = Object.entries(memory.sram).map(([phase, plan]) => {
    return [html('h3', {}, phase), bars(sramRows(plan), Math.max(capacity, plan.bytes))];
  });
  return section(
      'SRAM map',
      `A core's ${
          hardware.sram.size_kb} KiB while each operator runs. Addresses rise to the right.`,
      plans, legend(BUFFER_KINDS));
}

function dramSection(memory, hardware) {
  const regions = memory.dram.regions.filter(region => region.bytes > 0).map((region, index) => {
    const title = `${region.name} at offset ${region.offset}`;
    const piece = {start: region.offset, size: region.bytes, colour: COLOURS[index], title};
    return [region.name, [piece], size(region.bytes)];
  });
  return section(
      'DRAM map', `The model takes ${size(memory.dram.bytes)} of ${hardware.dram.capacity_gb} GiB.`,
      bars(regions, memory.dram.bytes));
}
