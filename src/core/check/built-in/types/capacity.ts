import { LABEL_KEY } from '../../../kube/names';
import { JsonObject } from '../../../util/json';
import {
  AMOUNT,
  atLeast,
  between,
  COUNT_OR_SHARE,
  format,
  NANOS_PER_UNIT,
  nanosOf,
  oneOf,
  PATH_SEGMENT,
  POSITIVE,
  POSITIVE_AMOUNT,
} from '../formats';
import { Place, TypeRule, TypeRules } from '../place';
import { canOvercommit, CONTAINER_RESOURCE, isExtendedResource, isWhole } from './containers';
import { judgeOperands } from './metadata';

const METRIC_SOURCES = ['Object', 'Pods', 'Resource', 'ContainerResource', 'External'];

const COUNTED =
  /^(pods|resourcequotas|services(\.nodeports|\.loadbalancers)?|replicationcontrollers|secrets|configmaps|persistentvolumeclaims)$/;
const COMPUTE = /^((requests|limits)\.)?(cpu|memory)$/;
const STORED = /^(((requests|limits)\.)?ephemeral-storage|requests\.storage|(requests\.)?hugepages-.*)$/;
const isStandard = (name: string): boolean => COUNTED.test(name) || COMPUTE.test(name) || STORED.test(name);
const QUOTA_RESOURCE = format(
  (name) => LABEL_KEY.accepts(name) && (name.includes('/') || isStandard(name)),
  'Use a name that quotas know, such as requests.cpu, pods or count/deployments.apps.',
);
const ANY_RESOURCE = format(
  (name) => name === 'storage' || QUOTA_RESOURCE.accepts(name),
  'Use a resource such as storage.',
);
const OPPOSITE_SCOPES = [
  ['BestEffort', 'NotBestEffort'],
  ['Terminating', 'NotTerminating'],
];
/** From the lowest to the highest. */
const LIMIT_BOUNDS = ['min', 'defaultRequest', 'default', 'max'];

const needsSpec: TypeRule = (object) => object.need('spec');

function judgeScopes(spec: Place, field: string, scopes: string[]): void {
  const names = Object.keys(spec.value.hard ?? {}).filter(isStandard);
  for (const scope of scopes) {
    const applies = (name: string): boolean =>
      scope === 'VolumeAttributesClass'
        ? name === 'persistentvolumeclaims' || name === 'requests.storage'
        : name === 'pods' || (scope !== 'BestEffort' && COMPUTE.test(name));
    const other = names.find((name) => !applies(name));
    if (other) spec.refuse(field, `The scope ${scope} does not apply to ${other}.`, 'Move that to a quota of its own.');
  }
  const pair = OPPOSITE_SCOPES.find((both) => both.every((scope) => scopes.includes(scope)));
  if (pair) spec.refuse(field, `No pod is both ${pair.join(' and ')}.`, 'Keep one of the two.');
}

function judgeLimitOrder(limit: Place, value: JsonObject): void {
  const amountOf = (bound: string, name: string): bigint | undefined =>
    value[bound] && Object.hasOwn(value[bound], name) ? nanosOf(value[bound][name]) : undefined;
  LIMIT_BOUNDS.forEach((bound, index) => {
    for (const name in value[bound]) {
      const lower = LIMIT_BOUNDS.slice(index + 1).find(
        (next) => (amountOf(next, name) ?? Infinity) < amountOf(bound, name)!,
      );
      if (lower) limit.refuse([bound, name], `It is more than ${lower}.`, `Lower it, or raise ${lower}.`);
    }
  });
  for (const name in value.defaultRequest) {
    const most = amountOf('default', name) ?? amountOf('max', name);
    if (canOvercommit(name) || most === undefined || most === amountOf('defaultRequest', name)) continue;
    limit.refuse(['defaultRequest', name], 'Such a resource cannot be overcommitted.', 'Make it equal to the default.');
  }
  for (const name in value.maxLimitRequestRatio) {
    const [ratio, least, most] = ['maxLimitRequestRatio', 'min', 'max'].map((bound) => amountOf(bound, name));
    if (ratio! >= NANOS_PER_UNIT && !(least && most !== undefined && ratio! * least > most * NANOS_PER_UNIT)) continue;
    limit.refuse(
      ['maxLimitRequestRatio', name],
      'No pod could have this ratio.',
      'Use a ratio from 1 to max divided by min.',
    );
  }
}

function judgeUtilisation(source: Place): void {
  source.need('name', 'target');
  if (source.value.target) source.at('target').exactlyOne('averageUtilization', 'averageValue');
}

/** How many pods there may be, and how much they may take. */
export const CAPACITY: TypeRules = {
  'policy.PodDisruptionBudgetSpec'(spec, { minAvailable }) {
    spec.given('minAvailable', COUNT_OR_SHARE).given('maxUnavailable', COUNT_OR_SHARE);
    if (minAvailable !== undefined) spec.absent('together with minAvailable', 'maxUnavailable');
  },

  'autoscaling.HorizontalPodAutoscaler': needsSpec,
  'autoscaling.HorizontalPodAutoscalerSpec'(spec, { minReplicas = 1 }) {
    spec
      .need('scaleTargetRef')
      .given('minReplicas', POSITIVE)
      .must('maxReplicas', atLeast(Math.max(minReplicas, 1)));
    spec.given('targetCPUUtilizationPercentage', POSITIVE);
  },
  'autoscaling.CrossVersionObjectReference'(reference, { kind }) {
    reference.must('kind', PATH_SEGMENT).must('name', PATH_SEGMENT);
    if (reference.minor < 34) return;
    const needsGroup = reference.field === 'scaleTargetRef' && kind !== 'ReplicationController';
    const apiVersion = format(
      (value) => (needsGroup ? /^[^/]+\/[^/]*$/ : /^[^/]*\/?[^/]*$/).test(value),
      'Use a group and a version, such as "apps/v1".',
    );
    if (needsGroup) reference.must('apiVersion', apiVersion);
    else reference.may('apiVersion', apiVersion);
  },
  'autoscaling.MetricSpec'(metric, { type }) {
    const fieldOf = (source: string): string => source[0].toLowerCase() + source.slice(1);
    metric.must('type', oneOf(...METRIC_SOURCES)).atMostOne(...METRIC_SOURCES.map(fieldOf));
    if (METRIC_SOURCES.includes(type)) metric.need(fieldOf(type));
  },
  'autoscaling.MetricIdentifier'(metric) {
    metric.must('name', PATH_SEGMENT).at('selector').isNotJudged();
  },
  'autoscaling.MetricTarget'(target) {
    target.must('type', oneOf('Utilization', 'Value', 'AverageValue')).given('averageUtilization', POSITIVE);
    target.given('value', POSITIVE_AMOUNT).given('averageValue', POSITIVE_AMOUNT);
  },
  'autoscaling.ResourceMetricSource': judgeUtilisation,
  'autoscaling.ContainerResourceMetricSource'(source) {
    const container = format((value) => /^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$/.test(value), "Use a container's name.");
    judgeUtilisation(source.may('name', CONTAINER_RESOURCE).must('container', container));
  },
  'autoscaling.PodsMetricSource': (source) => source.need('metric').at('target').need('averageValue'),
  'autoscaling.ObjectMetricSource'(source, { target }) {
    source.need('metric', 'describedObject');
    if (!target?.value) source.at('target').exactlyOne('value', 'averageValue');
  },
  'autoscaling.ExternalMetricSource': (source) =>
    source.need('metric').at('target').exactlyOne('value', 'averageValue'),
  'autoscaling.HPAScalingRules'(rules, { policies }) {
    rules.given('stabilizationWindowSeconds', between(0, 3600)).given('selectPolicy', oneOf('Max', 'Min', 'Disabled'));
    if (policies) rules.need('policies');
  },
  'autoscaling.HPAScalingPolicy'(policy) {
    policy.must('type', oneOf('Pods', 'Percent')).must('value', POSITIVE).must('periodSeconds', between(1, 1800));
  },

  ResourceQuotaSpec(spec, { hard = {}, scopes = [], scopeSelector }) {
    spec.entries('hard', QUOTA_RESOURCE, AMOUNT);
    for (const name in hard) {
      if ((COUNTED.test(name) || isExtendedResource(name)) && !isWhole(hard[name])) {
        spec.refuse(['hard', name], 'Such a resource cannot be divided.', 'Use a whole number.');
      }
    }
    judgeScopes(spec, 'scopes', scopes);
    judgeScopes(
      spec,
      'scopeSelector',
      scopeSelector?.matchExpressions?.map(({ scopeName }: JsonObject) => scopeName) ?? [],
    );
  },
  ScopedResourceSelectorRequirement(requirement, { scopeName }) {
    judgeOperands(requirement.need('scopeName', 'operator'));
    if (scopeName !== 'PriorityClass' && scopeName !== 'VolumeAttributesClass') {
      requirement.may('operator', oneOf('Exists'));
    }
  },
  LimitRangeSpec: (spec) => spec.unique('limits', 'type'),
  LimitRangeItem(limit, value) {
    const { type } = value;
    const standard = oneOf('Pod', 'Container', 'PersistentVolumeClaim');
    limit.must('type', type?.includes('/') ? LABEL_KEY : standard);
    const resource = type === 'Pod' || type === 'Container' ? CONTAINER_RESOURCE : ANY_RESOURCE;
    for (const bound of [...LIMIT_BOUNDS, 'maxLimitRequestRatio']) limit.entries(bound, resource);
    if (type === 'Pod') {
      limit.absent(
        'for the type Pod',
        ...['default', 'defaultRequest'].filter((bound) => Object.keys(value[bound] ?? {}).length > 0),
      );
    }
    if (type === 'PersistentVolumeClaim' && (value.min?.storage ?? value.max?.storage) === undefined) {
      limit.refuse([], 'A limit on claims needs storage in min or max.', 'Set one.');
    }
    judgeLimitOrder(limit, value);
  },
};
