import { OperatorDefinitionChanges } from './definition-props';

/** How a chart is rendered, and what to change in it or in another package. */
export interface ChartImportOptions extends OperatorDefinitionChanges {
  /**
   * The chart's values, merged over its defaults.
   *
   * @default - the chart's defaults
   */
  readonly values?: Record<string, any>;

  /**
   * The name of the Helm release, with which most charts start the names of their objects.
   *
   * @default - the chart's name
   */
  readonly releaseName?: string;

  /**
   * The namespace to render for, when the install names none.
   *
   * @default - `<name>-system`
   */
  readonly namespace?: string;

  /**
   * The version of Kubernetes to render for, such as `1.34`.
   *
   * @default - that of the install's target, else 1.34
   */
  readonly kubeVersion?: string;
}
