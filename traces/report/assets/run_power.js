// Latency, power and heat over time.

// A limit far beyond the values would flatten them.
function axisTop(values, limit) {
  const top = largest(values);
  return 1.12 * (limit > top && limit < 4 * top ? limit : top);
}

function latencySection(result) {
  const steps = result.phases.decode?.token_ms;
  if (!steps?.length) return null;
  const limit = result.constraints?.latency_target_ms?.limit;
  const high = axisTop(steps, limit);
  const whole = value => Number.isInteger(value) ? number(value) : '';
  const plot = new Plot(
      {title: 'decode step', low: 0, high: steps.length - 1, format: whole},
      {title: 'time of the step', low: 0, high, format: time});
  plot.line(steps.map((ms, step) => [step, ms]), COLOURS[0]);
  plot.dot(0, steps[0], 3, {fill: COLOURS[0]}, time(steps[0]));
  if (limit < high) plot.limit(limit, `target ${time(limit)}`);
  return section(
      'Latency per token',
      result.speculation ?
          'A pass that verifies gives several tokens, and the first bears its time.' :
          `From ${time(steps[0])} to ${time(steps.at(-1))}. Each step reads a longer KV cache.`,
      plot.element);
}

// Each span has its end, the DRAM's power and the NPU's.
function spansOfPhases(phases) {
  let end = 0;
  return phases.map(([, phase]) => {
    const parts = phase.energy_by_component_mj;
    const dram =
        1e3 * (parts.dram_transfer + parts.dram_activate + parts.dram_background) / phase.time_ms;
    return [end += phase.time_ms, dram, phase.avg_power_mw - dram];
  });
}

function powerSection(result, phases, measured) {
  const spans = measured.length ? measured : spansOfPhases(phases);
  const outline = height => spans.flatMap((span, index) => {
    return [[index ? spans[index - 1][0] : 0, height(span)], [span[0], height(span)]];
  });
  const total = span => span[1] + span[2];
  const limit = result.constraints?.max_power_mw?.limit;
  const high = axisTop(spans.map(total), limit);
  const plot = new Plot(
      {title: 'time', low: 0, high: spans.at(-1)[0], format: time},
      {title: 'power', low: 0, high, format: power});
  plot.area(outline(total), COLOURS[1]);
  plot.area(outline(span => span[1]), COLOURS[0]);
  if (limit < high) plot.limit(limit, `limit ${power(limit)} over any 10 ms`);
  return section(
      'Power',
      `An estimate from counted events, as the average of each ${
          measured.length ? time(spans.at(-1)[0] / spans.length) : 'phase'}.`,
      plot.element, legend([['NPU', COLOURS[1]], ['DRAM', COLOURS[0]]]));
}

function energySection(phases) {
  const names = Object.keys(phases[0][1].energy_by_component_mj);
  const label = name => name.replace('_', ' ').replace(/mac|sram|npu|dram/, s => s.toUpperCase());
  const rows = phases.map(([name, phase]) => {
    const pieces = names.map((part, index) => {
      const mj = phase.energy_by_component_mj[part];
      const title = `${label(part)}: ${energy(mj)}`;
      return {size: mj / phase.energy_mj, colour: COLOURS[index], title};
    });
    return [name, pieces, energy(phase.energy_mj)];
  });
  const figures = names.map(
      part =>
          [label(part), ...phases.map(([, phase]) => energy(phase.energy_by_component_mj[part]))]);
  return section(
      'Where the energy went', 'Of the NPU and the DRAM, by component.', bars(rows, 1),
      legend(names.map((part, index) => [label(part), COLOURS[index]])),
      table(['', ...phases.map(([name]) => name)], figures, phases.map((_, index) => index + 1)));
}

function heatSection({thermal, hardware}) {
  const limit = hardware.thermal.limit_c;
  const curve = thermal.curve.map(point => [point.time_s / 60, point.temperature_c]);
  const plot =
      new Plot({title: 'minutes of inferences back to back', low: 0, high: curve.at(-1)[0]}, {
        title: 'case temperature, °C',
        low: hardware.thermal.ambient_c,
        high: Math.max(limit, curve.at(-1)[1]) + 3
      });
  plot.line(curve, COLOURS[1]);
  plot.limit(limit, `limit ${limit} °C`);
  const outcome = thermal.seconds_to_limit === null ?
      `The device settles at ${number(thermal.steady_c)} °C, and never has to slow down.` :
      `After ${number(thermal.seconds_to_limit / 60)} minutes the device is at its limit, and ` +
          `can work only ${percent(thermal.duty)} of the time.`;
  return section('Temperature', outcome, plot.element);
}
