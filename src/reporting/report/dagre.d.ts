// The package's own declarations do not resolve under NodeNext.
declare module '@dagrejs/dagre' {
  interface Point {
    x: number;
    y: number;
  }
  interface Size {
    width: number;
    height: number;
  }
  export class Graph {
    setGraph(options: Record<string, string | number>): void;
    setNode(name: string, size: Size): void;
    setEdge(from: string, to: string, label: object): void;
    graph(): Size;
    node(name: string): Point;
    edge(from: string, to: string): { points: Point[] };
  }
  export function layout(graph: Graph): void;
}
