"""Read one YAML document as JSON values, within limits of size and depth."""

import json
from typing import Any

import yaml

from monitor.core.errors import InputError
from monitor.core.prompt import MAX_DEPTH

_MAX_SIZE = 2 << 20
"""Characters and values, with every alias written out."""
_RESOLVED = ("tag:yaml.org,2002:null", "tag:yaml.org,2002:merge")


class _TextLoader(yaml.SafeLoader):  # type: ignore[misc]
    """Keeps `No`, `5` and `2024-01-02` as the text that was written."""

    yaml_implicit_resolvers = {
        start: [(tag, pattern) for tag, pattern in resolvers if tag in _RESOLVED]
        for start, resolvers in yaml.SafeLoader.yaml_implicit_resolvers.items()
    }


def load_yaml(text: str) -> Any:
    """One YAML document as JSON values. Raises InputError if it is broken, or grows too large."""
    try:
        loader = _TextLoader(text)
        root = loader.get_single_node()
        if root is None:
            return None
        _check_nodes(root)
        return json.loads(json.dumps(loader.construct_document(root)))
    except RecursionError:
        raise _too_deep() from None
    except (yaml.YAMLError, TypeError, ValueError) as error:
        mark = getattr(error, "problem_mark", None)
        where = f" at line {mark.line + 1}" if mark else ""
        raise InputError(
            f"It is not valid YAML{where}: {getattr(error, 'problem', error)}. "
            "Put quotes around text that starts with a placeholder or holds a colon."
        ) from None


def _check_nodes(root: yaml.Node) -> None:
    """Raise InputError for too much once the aliases are followed, or for a repeated key."""
    size = 0
    pending = [(root, 0)]
    while pending:
        node, depth = pending.pop()
        if depth > MAX_DEPTH:
            raise _too_deep()
        size += 16 + len(node.value)
        if size > _MAX_SIZE:
            raise InputError("With its aliases written out it is over 2 MB. Use fewer of them.")
        if isinstance(node, yaml.SequenceNode):
            pending += [(item, depth + 1) for item in node.value]
        elif isinstance(node, yaml.MappingNode):
            pending += [(item, depth + 1) for pair in node.value for item in pair]
            keys = [key.value for key, _ in node.value if isinstance(key, yaml.ScalarNode)]
            if len(set(keys)) < len(keys):
                raise InputError(
                    f"The entry at line {node.start_mark.line + 1} has a key twice. "
                    'Start each message with "- ".'
                )


def _too_deep() -> InputError:
    return InputError(f"It is nested over {MAX_DEPTH} levels deep. Flatten it.")
