import { Construct } from 'constructs';
import { targetAbove } from '../app/check-pass';
import { pathOf } from '../props/diagnostics';
import * as read from '../props/read';
import { Operator } from './operator';
import { OperatorDefinition } from './operator-definition';
import { OperatorOptions } from './operator-options';
import { CHART_READERS, importPackage } from './read-import';
import { namedNamespace, OPTION_READERS } from './read-options';

/** A release in `operators/`, and where and how to install it. */
export interface PackagedOperatorProps extends OperatorOptions {
  /** The release to install. */
  readonly version: string;

  /**
   * For a chart, its values, merged over its defaults.
   *
   * @default - the chart's defaults
   */
  readonly values?: Record<string, any>;

  /**
   * For a chart, the name of the Helm release, with which most charts start the names of their objects.
   *
   * @default - the chart's name
   */
  readonly releaseName?: string;

  /**
   * For a chart, the version of Kubernetes to render for, such as `1.34`.
   *
   * @default - that of the target, else 1.34
   */
  readonly kubeVersion?: string;
}

const readProps = read.struct({ ...OPTION_READERS, ...CHART_READERS, version: read.word }, ['version']);

/** The base of the operator's class in `operators/NAME/index.ts`. It installs a release that `add` or `fetch` put there. */
export class PackagedOperator extends Operator {
  /** The release that is installed. */
  public readonly version: string;

  constructor(scope: Construct, id: string, packageName: string, props: PackagedOperatorProps) {
    const where = pathOf(scope, id);
    const { version, values, releaseName, kubeVersion } = readProps(where, '', props ?? {});
    const place = {
      namespace: namedNamespace(where, scope, props.namespace),
      kubernetes: targetAbove(scope).kubernetes?.text,
    };
    const { model, source } = importPackage(where, packageName, version, { values, releaseName, kubeVersion }, place);
    super(scope, id, { ...props, definition: OperatorDefinition._of(model, source) });
    this.version = version;
  }
}
