"""A world's structure with every name and number removed, so that two can be compared."""

from gym_agents.core.hashing import digest
from gym_agents.worlds.spec import WorldSpec


def structure_of(spec: WorldSpec) -> str:
    """Hash the foreign-key graph, and the guards and effects of the tools that write.

    A table is labelled by its place in the graph, as in the Weisfeiler-Lehman test. A guard counts only as
    enforced or not, and an effect as its kind and its table's label. So worlds with different hashes differ
    in structure, and some with the same hash do too.
    """
    edges = [(table.name, reference.table) for table in spec.tables for reference in table.references]
    labels = {table.name: "" for table in spec.tables}
    for _ in spec.tables:
        labels = {
            name: digest(
                [
                    sorted(labels[parent] for child, parent in edges if child == name),
                    sorted(labels[child] for child, parent in edges if parent == name),
                ]
            )
            for name in labels
        }
    tools = [
        (
            sorted(guard.enforced for guard in tool.guards),
            sorted((effect.kind, labels[effect.table]) for effect in tool.effects),
        )
        for tool in spec.tools
        if tool.effects
    ]
    return digest([sorted(labels.values()), sorted(tools)])
