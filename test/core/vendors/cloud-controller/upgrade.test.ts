import { ObjectSet } from '../../../../src/core/kube/object-set';
import { cloudController } from '../../../../src/core/vendors/cloud-controller';
import { PROPS, synthManager } from '../../../constructs/vendors/cloud-controller/support';

function effectsOf(change: object) {
  const [before, after] = [{}, change].map((props) => {
    const objects = synthManager({ platform: 'Azure', namespace: 'cloud', ...props });
    return new ObjectSet(objects.map((object) => ({ object, origin: {} })));
  });
  return cloudController.upgradeEffects!(before, after).map(({ command }) => command);
}

test('a changed cloud.conf gives the command that restarts the workload that mounts it', () => {
  expect(effectsOf({ cloudConfig: '{"a": 1}' })).toEqual([
    'kubectl rollout restart deployment/azure-cloud-controller-manager --namespace cloud',
  ]);
});

test('a changed trust bundle concerns the node manager too', () => {
  expect(effectsOf({ trustedCaBundle: '-----BEGIN CERTIFICATE-----' })).toHaveLength(2);
});

test('nothing is said when the files stay, or when the pods restart anyway', () => {
  expect(effectsOf({ singleReplica: true })).toEqual([]);
  expect(effectsOf({ cloudConfig: '{"a": 1}', images: { ...PROPS.images, controller: 'a.io/c:2' } })).toEqual([]);
});
