// The page of one run.

const CONSTRAINTS = {
  latency_target_ms: ['Slowest token', time],
  ttft_target_ms: ['Time to the first token', time],
  max_power_mw: ['Power of NPU and DRAM, over any 10 ms', power],
  thermal_budget_mw: ['Power of the whole device, on average', power]
};

function describeRun({workload, hardware, peak_dram_gbps, mode, extrapolation}) {
  const model = workload?.model;
  const stored =
      workload?.memory?.weight_compression === 'int4_pack' ? 'int4' : model?.weight_precision;
  const {cores, mac, sram, clock_mhz} = hardware;
  return [
    model?.num_layers &&
        `${model.num_layers} layers of width ${model.hidden_dim}, ${stored} ` +
            `weights, ${model.activation_precision} activations.`,
    `${cores > 1 ? `${cores} cores, each with ` : ''}${mac.rows}×${mac.cols} MACs at ` +
        `${clock_mhz} MHz and ${sram.size_kb} KiB of SRAM; ${number(peak_dram_gbps)} GB/s of DRAM.`,
    mode.startsWith('timing') ? 'Simulated for timing, without weights.' :
                                'Simulated with real values.',
    extrapolation && `Extrapolated from ${percent(extrapolation.simulated_share)} of its commands.`
  ].filter(Boolean)
      .join(' ');
}

function headlines(result) {
  const {prefill, decode, gemm} = result.phases;
  return keyFigures([
    result.realtime_factor && ['Speed', `${number(result.realtime_factor)}×`, 'real time'],
    prefill &&
        [
          'First token', time(result.ttft_ms),
          prefill.tokens && `${number(prefill.tokens)} prompt tokens`
        ],
    decode &&
        ['Decode', `${number(decode.tokens_per_s)} tokens/s`, `${number(decode.tokens)} tokens`],
    gemm && ['Rate', `${number(gemm.tops)} TOPS`, `${percent(gemm.mac_utilization)} of the peak`],
    ['In all', time(result.total_ms), energy(result.power.energy_mj)],
    decode?.energy_per_token_mj && ['Energy', energy(decode.energy_per_token_mj), 'per new token'],
    [
      'Peak power', power(result.power.peak_power_mw),
      `${power(result.power.avg_power_mw)} on average`
    ]
  ]);
}

function verdictSection({constraints}) {
  const rows = Object.entries(constraints ?? {}).map(([key, {limit, value, met, remedy, note}]) => {
    const [name, format] = CONSTRAINTS[key];
    const verdict = met === null ?
        'not judged' :
        html('span', {class: met ? 'good' : 'bad'}, met ? 'met' : 'missed');
    return [name, format(limit), value === null ? '' : format(value), verdict, remedy ?? note];
  });
  if (!rows.length) return null;
  return section(
      'Verdicts', 'The limits that the workload sets.',
      table(
          ['constraint', 'limit', 'result', 'verdict', 'what would have to change'], rows, [1, 2]));
}

function outputSection({output}) {
  if (!output) return null;
  const texts = (output.sequences ?? [output])
                    .map(
                        each => each.text ?? each.token_ids?.join(' ') ??
                            `perplexity ${number(each.perplexity)}`);
  return section(
      'Output', 'What the simulated NPU computed.',
      texts.map(text => html('p', {class: 'text'}, text)));
}

function inputSection({notices, workload, hardware}) {
  const listing = (name, keys) => keys &&
      html('details', {}, html('summary', {}, name),
           html('pre', {}, JSON.stringify(keys, null, 2)));
  return section(
      'Inputs', 'What was assumed, and every key.',
      notices.length > 0 && html('ul', {}, notices.map(notice => html('li', {}, notice))),
      listing('Workload', workload), listing('Hardware', hardware));
}

function show({result, memory, timelines, power: spans}) {
  const title = `${result.workload?.name ?? 'A run'} on ${result.hardware.name}`;
  const phases = Object.entries(result.phases ?? {}).filter(([, phase]) => phase.time_ms > 0);
  if (!phases.length) return showPage(title, 'No launch has ended.', inputSection(result));
  showPage(
      title, describeRun(result), headlines(result), verdictSection(result), outputSection(result),
      pair(operatorSection(phases), rooflineSection(result, phases)), timelineSection(timelines),
      pair(stallSection(phases), latencySection(result)),
      pair(powerSection(result, phases, spans), heatSection(result)),
      pair(
          html('div', {}, energySection(phases), memory && dramSection(memory, result.hardware)),
          memory && sramSection(memory, result.hardware)),
      inputSection(result));
}
