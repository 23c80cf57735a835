import { hasLabels, selects } from '../../../kube/labels';
import { DNS_LABEL, DNS_SUBDOMAIN, LABEL_KEY, LONGEST_LABEL_VALUE } from '../../../kube/names';
import { Json, JsonObject } from '../../../util/json';
import {
  between,
  COUNT_OR_PERCENT,
  COUNT_OR_SHARE,
  format,
  noLongerThan,
  NOT_NEGATIVE,
  oneOf,
  PREFIXED_PATH,
} from '../formats';
import { Place, TypeRule, TypeRules } from '../place';
import { SCHEDULE, TIME_ZONE } from '../schedule';
import { judgeLabels } from './metadata';

const ALWAYS = oneOf('Always');
const RETENTION = oneOf('Retain', 'Delete');
const DEFAULT_PROGRESS_SECONDS = 600;
const MOST_INDEXED_PODS = 100_000;

const needsSpec: TypeRule = (workload) => workload.need('spec');
const isZero = (amount: Json): boolean => parseInt(amount) === 0;

/** What holds for every workload whose pods run until they are replaced. */
function judgeLongRunning(spec: Place): void {
  spec.need('template').given('replicas', NOT_NEGATIVE).given('minReadySeconds', NOT_NEGATIVE);
  const pod = spec.value.template?.spec;
  if (pod?.restartPolicy === undefined && pod?.activeDeadlineSeconds === undefined) return;
  spec
    .at('template')
    .at('spec')
    .may('restartPolicy', ALWAYS)
    .absent('in this kind of workload', 'activeDeadlineSeconds');
}

/** The indexes in a list such as "1,3-5", or undefined unless they rise and stay below `completions`. */
function countIndexes(text: string, completions: number): number | undefined {
  let [count, previous] = [0, -1];
  for (const part of text.split(',')) {
    const [, first, last] = /^(\d+)(?:-(\d+))?$/.exec(part) ?? [];
    const [from, to] = [Number(first), Number(last ?? first)];
    if (!(from > previous && to < completions && (last === undefined || to > from))) return undefined;
    [count, previous] = [count + to - from + 1, to];
  }
  return count;
}

function judgeIndexes(
  job: Place,
  { completionMode, completions, parallelism, backoffLimitPerIndex }: JsonObject,
): void {
  if (backoffLimitPerIndex === undefined) job.absent('without backoffLimitPerIndex', 'maxFailedIndexes');
  if (completionMode !== 'Indexed') {
    job.absent('unless completionMode is Indexed', 'backoffLimitPerIndex', 'maxFailedIndexes', 'successPolicy');
    return;
  }
  // A Job with neither gets one completion, but the template in a CronJob does not.
  if (completions === undefined && (parallelism !== undefined || job.inspection.kind !== 'Job')) {
    job.refuse('completions', 'An Indexed job needs it.', 'Set it.');
  }
  const total = completions ?? 1;
  job.given('parallelism', between(0, MOST_INDEXED_PODS)).given('maxFailedIndexes', between(0, total));
  if (!job.value.successPolicy) return;
  for (const rule of job.at('successPolicy').need('rules').atMost('rules', 20).each('rules')) {
    const { succeededIndexes, succeededCount } = rule.value;
    if (succeededIndexes === undefined && succeededCount === undefined) {
      rule.exactlyOne('succeededIndexes', 'succeededCount');
    }
    const count = succeededIndexes ? countIndexes(succeededIndexes, total) : succeededIndexes === '' ? 0 : total;
    if (count !== undefined) {
      rule.given('succeededCount', between(0, count));
    } else {
      rule.refuse(
        'succeededIndexes',
        'The server refuses this value.',
        `List rising indexes below ${total}, as in "0,2-3".`,
      );
    }
  }
}

function judgeFailurePolicy(job: Place, pod: Place): void {
  pod.may(
    'restartPolicy',
    format((policy) => policy === 'Never', 'Use Never, since the job has a podFailurePolicy.'),
  );
  job.given(
    'podReplacementPolicy',
    format((policy) => policy === 'Failed', 'Use Failed, since the job has a podFailurePolicy.'),
  );
  const names = [...pod.each('containers'), ...pod.each('initContainers')].map(({ value }) => value.name);
  for (const rule of job.at('podFailurePolicy').atMost('rules', 20).each('rules')) {
    rule.at('onExitCodes').given('containerName', oneOf(...names));
    if (rule.value.action === 'FailIndex' && job.value.backoffLimitPerIndex === undefined) {
      rule.refuse('action', 'It needs backoffLimitPerIndex.', 'Set that, or use another action.');
    }
  }
}

function judgeJobSelector(job: Place, spec: Place): void {
  const { manualSelector, selector, template, completionMode, completions = 1 } = spec.value;
  const name: string | undefined = job.value.metadata?.name;
  const lastHost = `${name}-${completions - 1}`;
  if (name && completionMode === 'Indexed' && completions > 0 && !DNS_LABEL.accepts(lastHost)) {
    job.at('metadata').refuse('name', `Its pod ${lastHost} would have no valid host name.`, DNS_LABEL.fix);
  }
  if (manualSelector) {
    spec.need('selector');
    if (selects(selector, template?.metadata?.labels)) return;
    spec.refuse('selector', 'It does not select the pod template.', 'Give the template those labels.');
    return;
  }
  // The server puts the name in labels, and makes the selector.
  job.at('metadata').may('name', noLongerThan(LONGEST_LABEL_VALUE, DNS_SUBDOMAIN));
  const generated = { 'job-name': name!, 'batch.kubernetes.io/job-name': name! };
  if (!selects(selector, generated) || !selects(selector, { ...template?.metadata?.labels, ...generated })) {
    spec.refuse('selector', 'The server makes the selector of a Job.', 'Remove it, or set manualSelector.');
  }
  const labels = spec.at('template').at('metadata').at('labels');
  if (name) for (const key in generated) labels.given(key, oneOf(name));
}

export const WORKLOADS: TypeRules = {
  'apps.Deployment': needsSpec,
  'apps.DeploymentSpec'(spec, { minReadySeconds = 0, progressDeadlineSeconds }) {
    judgeLongRunning(spec.given('revisionHistoryLimit', NOT_NEGATIVE));
    const deadline = progressDeadlineSeconds ?? DEFAULT_PROGRESS_SECONDS;
    if (deadline > minReadySeconds) return;
    const message = `The deadline of ${deadline} seconds must be longer than minReadySeconds.`;
    spec.refuse('progressDeadlineSeconds', message, `Use more than ${minReadySeconds}.`);
  },
  'apps.DeploymentStrategy'(strategy, { type }) {
    if (type === 'Recreate') strategy.absent('with the type Recreate', 'rollingUpdate');
  },
  'apps.RollingUpdateDeployment'(update, { maxSurge, maxUnavailable }) {
    update.given('maxSurge', COUNT_OR_PERCENT).given('maxUnavailable', COUNT_OR_SHARE);
    if (isZero(maxSurge) && isZero(maxUnavailable)) {
      update.refuse('maxUnavailable', 'With maxSurge 0 too, no pod could be replaced.', 'Raise one of the two.');
    }
  },
  'apps.ReplicaSet': needsSpec,
  'apps.ReplicaSetSpec': judgeLongRunning,
  'apps.DaemonSet': needsSpec,
  'apps.DaemonSetSpec': (spec) => judgeLongRunning(spec.given('revisionHistoryLimit', NOT_NEGATIVE)),
  'apps.RollingUpdateDaemonSet'(update, { maxSurge = 0, maxUnavailable = 1 }) {
    if (update.parent!.value.type === 'OnDelete') return;
    update.given('maxSurge', COUNT_OR_SHARE).given('maxUnavailable', COUNT_OR_SHARE);
    if (isZero(maxSurge) === isZero(maxUnavailable)) {
      const message = 'Exactly one of maxSurge and maxUnavailable must be 0. By default they are 0 and 1.';
      update.refuse('maxUnavailable', message, 'Set one to 0, and the other above it.');
    }
  },
  'apps.StatefulSet': needsSpec,
  'apps.StatefulSetSpec'(spec) {
    const claims = spec.each('volumeClaimTemplates');
    for (const claim of claims) claim.at('metadata').isNotJudged();
    if (spec.minor < 34) for (const part of [spec.at('template').at('spec'), ...claims]) part.isNotJudged();
    if (spec.minor >= 33) spec.may('serviceName', DNS_LABEL);
    judgeLongRunning(spec);
  },
  'apps.StatefulSetUpdateStrategy'(strategy, { type }) {
    if (type === 'OnDelete') strategy.absent('with the type OnDelete', 'rollingUpdate');
  },
  'apps.RollingUpdateStatefulSetStrategy': (update) => update.given('partition', NOT_NEGATIVE),
  'apps.StatefulSetOrdinals': (ordinals) => ordinals.given('start', NOT_NEGATIVE),
  'apps.StatefulSetPersistentVolumeClaimRetentionPolicy'(policy) {
    policy.may('whenDeleted', RETENTION).may('whenScaled', RETENTION);
  },
  'apps.ControllerRevision': (revision) => revision.need('data').given('revision', NOT_NEGATIVE),
  ReplicationController: needsSpec,
  ReplicationControllerSpec(spec, { selector = {}, template }) {
    judgeLongRunning(spec);
    judgeLabels(spec, 'selector');
    const labels = template?.metadata?.labels ?? {};
    if (Object.keys(labels).length === 0 || !hasLabels(labels, selector)) {
      spec.refuse('selector', 'It does not select the pod template.', 'Give the template labels that it selects.');
    }
  },

  'batch.Job': (job) => judgeJobSelector(job, job.need('spec').at('spec')),
  'batch.JobSpec'(job, value) {
    const counts =
      'parallelism completions activeDeadlineSeconds backoffLimit ttlSecondsAfterFinished backoffLimitPerIndex';
    for (const field of counts.split(' ')) job.given(field, NOT_NEGATIVE);
    job.need('template').given('managedBy', noLongerThan(63, PREFIXED_PATH));
    const pod = job.at('template').at('spec');
    if (value.template?.spec) pod.must('restartPolicy', oneOf('OnFailure', 'Never'));
    judgeIndexes(job, value);
    if (value.podFailurePolicy) judgeFailurePolicy(job, pod);
  },
  'batch.PodFailurePolicyRule'(rule) {
    rule.need('action').exactlyOne('onExitCodes', 'onPodConditions').atMost('onPodConditions', 20);
  },
  'batch.PodFailurePolicyOnExitCodesRequirement'(codes, { operator, values = [] }) {
    codes.need('operator', 'values').atMost('values', 255);
    if (operator === 'In') {
      codes.given(
        'values',
        format((code) => code !== 0, 'Leave out 0, which is no failure.'),
      );
    }
    if (values.some((code: number, index: number) => index > 0 && code <= values[index - 1])) {
      codes.refuse('values', 'The codes must rise.', 'Sort them, and give each once.');
    }
  },
  'batch.PodFailurePolicyOnPodConditionsPattern'(pattern) {
    pattern.must('type', LABEL_KEY).may('status', oneOf('True', 'False', 'Unknown'));
  },
  'batch.CronJob': needsSpec,
  'batch.CronJobSpec'(spec) {
    spec.must('schedule', SCHEDULE).given('timeZone', TIME_ZONE).need('jobTemplate');
    for (const field of ['startingDeadlineSeconds', 'successfulJobsHistoryLimit', 'failedJobsHistoryLimit']) {
      spec.given(field, NOT_NEGATIVE);
    }
  },
  'batch.JobTemplateSpec'(template) {
    template.need('spec').at('spec').forbid('in a CronJob', 'selector', 'manualSelector');
  },
};
