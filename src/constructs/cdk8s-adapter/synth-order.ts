import { ApiObject, Chart } from 'cdk8s';
import { IConstruct } from 'constructs';
import { groupBy } from '../../core/util/collections';

/**
 * The objects that a dependency on `target` stands for. cdk8s adds an edge from every dependent object to each of
 * them; one shared group gives the same order without the product.
 */
class Group {
  constructor(
    public readonly target: IConstruct,
    public readonly members: ReadonlySet<IConstruct>,
  ) {}
}

type Vertex = IConstruct | Group;

/** The order in which a stock `App` writes charts and objects, worked out in linear time and without changing the tree. */
export class SynthOrder {
  /** Whether any chart depends on another, in which case cdk8s numbers the files. */
  public readonly hasChartDependencies: boolean;
  public readonly charts: readonly Chart[];
  private readonly objectsByChart: ReadonlyMap<Chart, ApiObject[]>;
  private readonly dependencies = new Map<IConstruct, Set<IConstruct>>();
  /** For each construct, the groups that it and the scopes above it in its chart depend on. */
  private readonly inherited = new Map<IConstruct, readonly Group[]>();
  private readonly groups = new Map<IConstruct, Group>();

  private latest: SynthOrder | undefined = this;

  constructor(
    private readonly root: IConstruct,
    all: readonly IConstruct[] = root.node.findAll(),
  ) {
    this.objectsByChart = groupBy(all.filter(ApiObject.isApiObject), ({ chart }) => chart);
    for (const construct of all) {
      for (const target of construct.node.dependencies) this.addDependency(construct, target);
    }
    this.hasChartDependencies = this.linkCharts(all);
    if (this.dependencies.size > 0) all.forEach((construct) => this.inheritGroups(construct));

    // cdk8s keys its graph by path in a plain object, which puts integer keys first.
    const numbered = new Set(root.node.children.filter(({ node }) => /^(0|[1-9]\d{0,8})$/.test(node.id)));
    const vertices = numbered.size > 0 ? [...numbered, ...all.filter((construct) => !numbered.has(construct))] : all;
    this.charts = this.sorted(vertices).filter(Chart.isChart);
  }

  /** Call when the tree may have changed. As in cdk8s, the charts and their order stay. */
  public refresh(): void {
    this.latest = undefined;
  }

  /** A chart's own objects, without those of nested charts. */
  public objectsOf(chart: Chart): ApiObject[] {
    if (this.latest !== this) return (this.latest ??= new SynthOrder(this.root)).objectsOf(chart);
    if (this.dependencies.size === 0) return this.objectsByChart.get(chart) ?? [];
    return this.sorted(chart.node.findAll())
      .filter(ApiObject.isApiObject)
      .filter((object) => object.chart === chart);
  }

  private addDependency(source: IConstruct, target: IConstruct): void {
    this.dependencies.set(source, (this.dependencies.get(source) ?? new Set<IConstruct>()).add(target));
  }

  /** A chart follows the charts directly inside it, and those that any of its constructs depends on. */
  private linkCharts(all: readonly IConstruct[]): boolean {
    const links: [Chart, Chart][] = [];
    for (const chart of all.filter(Chart.isChart)) {
      if (Chart.isChart(chart.node.scope)) links.push([chart.node.scope, chart]);
    }
    for (const [source, targets] of this.dependencies) {
      for (const target of targets) {
        if (Chart.of(source) !== Chart.of(target)) links.push([Chart.of(source), Chart.of(target)]);
      }
    }
    for (const [source, target] of links) this.addDependency(source, target);
    return links.length > 0;
  }

  private inheritGroups(construct: IConstruct): void {
    const above = Chart.isChart(construct) ? undefined : this.inherited.get(construct.node.scope!);
    const own = this.dependencies.get(construct);
    const groups = own ? [...(above ?? []), ...Array.from(own, (target) => this.groupOf(target))] : above;
    if (groups) this.inherited.set(construct, groups);
  }

  private groupOf(target: IConstruct): Group {
    let group = this.groups.get(target);
    if (!group) {
      const chart = Chart.of(target);
      const members = target.node.findAll().filter((child) => ApiObject.isApiObject(child) && child.chart === chart);
      this.groups.set(target, (group = new Group(target, new Set(members))));
    }
    return group;
  }

  /** What must come before a vertex, leaving out all that is not among `scope`. */
  private successors(vertex: Vertex, scope: ReadonlySet<IConstruct>): Vertex[] {
    if (vertex instanceof Group) return [...vertex.members];
    const direct = [...(this.dependencies.get(vertex) ?? [])].filter((target) => scope.has(target));
    const groups = ApiObject.isApiObject(vertex) ? (this.inherited.get(vertex) ?? []) : [];
    const viaGroups = groups
      .filter(({ target }) => scope.has(target))
      .flatMap((group): Vertex[] =>
        group.members.has(vertex) ? [...group.members].filter((member) => member !== vertex) : [group],
      );
    return [...direct, ...viaGroups];
  }

  /** Depth first from each construct that nothing depends on, as cdk8s's `DependencyGraph` goes. */
  private sorted(constructs: readonly IConstruct[]): readonly IConstruct[] {
    if (this.dependencies.size === 0) return constructs;
    const scope = new Set(constructs);
    const edges = new Map<Vertex, Vertex[]>(constructs.map((vertex) => [vertex, this.successors(vertex, scope)]));
    const dependedOn = new Set<Vertex>();
    for (const successors of edges.values()) {
      for (const next of successors) {
        dependedOn.add(next);
        if (!edges.has(next)) edges.set(next, this.successors(next, scope));
      }
    }
    // Whatever the first starts leave out is on a cycle, which the later ones then report.
    const starts = [...constructs.filter((construct) => !dependedOn.has(construct)), ...constructs];
    return postOrder(starts, edges).filter(isConstruct);
  }
}

function isConstruct(vertex: Vertex): vertex is IConstruct {
  return !(vertex instanceof Group);
}

/** With a stack of its own, since a chain of dependencies can be longer than the call stack. */
function postOrder(starts: readonly Vertex[], edges: ReadonlyMap<Vertex, Vertex[]>): Vertex[] {
  const done = new Set<Vertex>();
  const open = new Set<Vertex>();
  const stack: { vertex?: Vertex; rest: Iterator<Vertex> }[] = [{ rest: starts.values() }];
  while (stack.length > 0) {
    const { vertex, rest } = stack[stack.length - 1];
    const next: Vertex | undefined = rest.next().value;
    if (!next) {
      stack.pop();
      if (vertex && open.delete(vertex)) done.add(vertex);
    } else if (open.has(next)) {
      const route = [...open];
      const cycle = route.slice(route.indexOf(next)).filter(isConstruct);
      throw new Error(`Dependency cycle detected: ${[...cycle, cycle[0]].map(({ node }) => node.path).join(' => ')}`);
    } else if (!done.has(next)) {
      open.add(next);
      stack.push({ vertex: next, rest: edges.get(next)!.values() });
    }
  }
  return [...done];
}
