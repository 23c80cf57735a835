import * as fs from 'node:fs';
import * as path from 'node:path';
import { ApiObject, App, AppProps, Chart, Names, YamlOutputType } from 'cdk8s';
import { IConstruct } from 'constructs';
import { Json } from '../../core/util/json';
import { replaceFiles } from '../../core/util/transaction';
import { encodeYamlStream } from '../../core/yaml/write';
import { withQuickRendering } from '../cdk8s-adapter/quick-render';
import { hookOf, overridesToJson, validationError } from '../cdk8s-adapter/root-hook';
import { SynthOrder } from '../cdk8s-adapter/synth-order';
import { warn } from '../props/diagnostics';

const SEPARATOR = '---\n';

/** The content of each file by its path in the output folder. A folder is an entry without content. */
type Files = Map<string, Buffer[] | undefined>;

/**
 * A drop-in `App` that writes the same objects, in the same order and files, sooner.
 *
 * Its time is linear in objects, charts and dependencies, and it quotes every string that kubectl would misread.
 */
export class FastApp extends App {
  private readonly recordsMetadata: boolean;

  constructor(props: AppProps = {}) {
    super(props);
    this.recordsMetadata = props.recordConstructMetadata ?? process.env.CDK8S_RECORD_CONSTRUCT_METADATA === 'true';
  }

  /** Writes all charts to the output folder. A failure, a full disk or a kill leaves the old files or the new. */
  public synth(): void {
    fs.mkdirSync(this.outdir, { recursive: true });
    const files = this.rendering(true, (order) => this.renderFiles(order));
    const contents = [...files].filter((entry): entry is [string, Buffer[]] => entry[1] !== undefined);
    if (contents.length > 0) replaceFiles(this.outdir, new Map(contents), { outlivesKill: true });
    for (const [name, pieces] of files) if (!pieces) fs.mkdirSync(path.join(this.outdir, name), { recursive: true });
  }

  /** All charts as one YAML stream. */
  public synthYaml(): string {
    return this.rendering(false, (order) =>
      Buffer.concat(encodeYamlStream(documentsOf(order.charts, order))).toString(),
    );
  }

  private rendering<T>(writesFiles: boolean, render: (order: SynthOrder) => T): T {
    const run = (): T => render(this.validatedOrder());
    return withQuickRendering(this, () => hookOf(this)?.aroundApp(writesFiles, run) ?? run());
  }

  private validatedOrder(): SynthOrder {
    const errors: string[] = [];
    const findAll = (): readonly IConstruct[] => hookOf(this)?.findAll() ?? this.node.findAll();
    for (const { node } of findAll()) {
      for (const error of node.validate()) errors.push(`[${node.path}] ${error}`);
    }
    if (errors.length > 0) throw validationError(errors);
    return new SynthOrder(this, findAll());
  }

  private renderFiles(order: SynthOrder): Files {
    const files: Files = new Map();
    const add = (name: string, documents: Iterable<Json>): void => {
      const file = name + this.outputFileExtension;
      files.set(file, [...this.keptOf(file, files.get(file)), ...encodeYamlStream(documents)]);
    };
    const { charts } = order;
    const nameOf = (chart: Chart, index: number): string =>
      (order.hasChartDependencies ? `${String(index).padStart(4, '0')}-` : '') + Names.toDnsLabel(chart);

    switch (this.yamlOutputType) {
      case YamlOutputType.FILE_PER_APP:
        if (charts.length > 0) add('app', documentsOf(charts, order));
        break;
      case YamlOutputType.FILE_PER_CHART:
        charts.forEach((chart, index) => add(nameOf(chart, index), documentsOf([chart], order)));
        break;
      case YamlOutputType.FILE_PER_RESOURCE:
        for (const json of documentsOf(charts, order)) add(resourceFileName(json), [json]);
        break;
      case YamlOutputType.FOLDER_PER_CHART_FILE_PER_RESOURCE:
        charts.forEach((chart, index) => {
          const folder = nameOf(chart, index);
          files.set(folder, undefined);
          for (const object of order.objectsOf(chart)) add(`${folder}/${resourceFileName(object)}`, [object.toJson()]);
        });
    }
    if (this.recordsMetadata) {
      files.set('construct-metadata.json', [constructMetadata(charts.flatMap((chart) => order.objectsOf(chart)))]);
    }
    return files;
  }

  /** Where file names collide, a stock `App` keeps the last object alone, unless our root hook mends that. */
  private keptOf(file: string, earlier: Buffer[] | undefined): Buffer[] {
    if (!earlier) return [];
    if (hookOf(this)) return [...earlier, Buffer.from(SEPARATOR)];
    warn(
      this,
      `${file}: objects of one kind and name overwrite each other here. Call Checks.of(app) to keep them all.`,
    );
    return [];
  }
}

/** One at a time, so that an object's JSON is garbage before the next is made. */
function* documentsOf(charts: readonly Chart[], order: SynthOrder): Iterable<Json> {
  for (const chart of charts) {
    const hook = hookOf(chart);
    if (overridesToJson(chart)) {
      // It must be asked, though it then goes cdk8s's slow way, and it may add to the charts after it.
      yield* Object.values(chart.toJson()).filter((json) => json !== undefined);
      order.refresh();
    } else if (hook) {
      yield* hook.aroundChart(chart, () => order.objectsOf(chart).map((object) => hook.jsonToWrite(object)));
    } else {
      for (const object of order.objectsOf(chart)) yield object.toJson();
    }
  }
}

function resourceFileName({ kind, metadata }: Pick<ApiObject, 'kind' | 'metadata'>): string {
  return `${kind}.${metadata.name}`.replace(/[^\w.-]/g, '');
}

function constructMetadata(objects: readonly ApiObject[]): Buffer {
  const resources = Object.fromEntries(objects.map(({ name, node }) => [name, { path: node.path }]));
  return Buffer.from(JSON.stringify({ version: '1.0.0', resources }));
}
