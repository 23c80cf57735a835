import * as os from 'node:os';
import { parseArgs } from 'node:util';
import { Comparison, COMPARISONS } from './comparisons';
import { Figures, measure, medianOf } from './measure';
import { Workbench } from './workbench';

/** The two sides take turns, so that a change in the machine's load falls on both. The first round only warms caches. */
async function compare(bench: Workbench, { subject, peer }: Comparison, rounds: number): Promise<Figures[]> {
  const samples: Figures[][] = [[], []];
  for (let round = 0; round <= rounds; round++) {
    for (const [index, side] of [subject, peer].entries()) {
      samples[index].push(measure([await side(bench)].flat(), bench.scratch));
    }
  }
  return samples.map((side) => medianOf(side.slice(1)));
}

function targetsOf(comparison: Comparison, subject: Figures, peer: Figures): { text: string; isMet: boolean }[] {
  const targets: [limit: number | undefined, actual: number, unit: string][] = [
    [comparison.timeLimit, subject.seconds / peer.seconds, ''],
    [comparison.memoryLimit, subject.peakMiB / peer.peakMiB, ' of the memory'],
    [comparison.peakMiBLimit, subject.peakMiB, ' MiB'],
  ];
  return targets.flatMap(([limit, actual, unit]) =>
    limit === undefined
      ? []
      : [{ text: `${limit}${unit}${actual > limit ? ' (missed)' : ''}`, isMet: actual <= limit }],
  );
}

async function main(): Promise<void> {
  const options = { rounds: { type: 'string', default: '5' } } as const;
  const { values, positionals: words } = parseArgs({ options, allowPositionals: true });
  console.log(`Node ${process.version}, ${os.availableParallelism()} cores of ${os.cpus()[0].model}\n`);
  console.log('| Work, and its peer | Time ratio | At most | Seconds | Peak MiB |\n|---|---|---|---|---|');
  const bench = new Workbench();
  try {
    for (const comparison of COMPARISONS.filter(({ title }) => words.every((word) => title.includes(word)))) {
      const [subject, peer] = await compare(bench, comparison, Number(values.rounds));
      const targets = targetsOf(comparison, subject, peer);
      const cells = [
        comparison.title,
        (subject.seconds / peer.seconds).toFixed(2),
        targets.map(({ text }) => text).join('; '),
        `${subject.seconds.toFixed(2)} / ${peer.seconds.toFixed(2)}`,
        `${subject.peakMiB.toFixed(0)} / ${peer.peakMiB.toFixed(0)}`,
      ];
      console.log(`| ${cells.join(' | ')} |`);
      if (!targets.every(({ isMet }) => isMet)) process.exitCode = 1;
    }
  } finally {
    await bench.close();
  }
}

void main();
