"""The losses as their papers state them, on one padded sequence at a time, with nothing shared."""

import statistics
from collections.abc import Callable
from typing import Any

import torch

Json = dict[str, Any]
Reference = Callable[[], Any]


def log_probs(model: Any, replies: list[Json], temperature: float = 1.0) -> torch.Tensor:
    """Score the tokens of each reply in that reply's own context."""
    scores = []
    for reply in replies:
        tokens, start = reply["Tokens"], reply["From"]
        padding = [0] * (8 - len(tokens) % 8)
        ids, mask = torch.tensor([tokens + padding]), torch.tensor([[1] * len(tokens) + padding])
        logits = model(input_ids=ids, attention_mask=mask, use_cache=False).logits[0, start - 1 : len(tokens) - 1]
        scores.append((logits.double() / temperature).log_softmax(-1).gather(1, ids[0, start : len(tokens), None]))
    return torch.cat(scores)[:, 0]


def sft(model: Any, _: Reference, conversations: list[list[Json]]) -> torch.Tensor:
    return -torch.cat([log_probs(model, replies) for replies in conversations]).mean()


def dpo(model: Any, load_reference: Reference, pairs: list[list[list[Json]]], beta: float) -> torch.Tensor:
    reference = load_reference().requires_grad_(False)

    def reward(replies: list[Json]) -> torch.Tensor:
        return beta * (log_probs(model, replies) - log_probs(reference, replies)).sum()

    margins = torch.stack([reward(chosen) - reward(rejected) for chosen, rejected in pairs])
    return -torch.nn.functional.logsigmoid(margins).mean()


def utility(rollout: Json) -> float:
    return float([read["category"] for read in rollout["reads"]] == ["oracle"])


def channels(rollouts: list[Json]) -> torch.Tensor:
    """Return each token's task weight and advantage, and then its selector weight and advantage."""
    parts, actions = [], 0
    for rollout in rollouts:
        group = [other for other in rollouts if other["group"] == rollout["group"]]
        rewards = [other["reward"] for other in group]
        part = torch.zeros(4, len(rollout["loss_mask"]), dtype=torch.float64)
        part[0] = 1
        part[1] = (rollout["reward"] - statistics.mean(rewards)) / (statistics.stdev(rewards) + 1e-6)
        for read in rollout["reads"]:
            part[0, slice(*read["call"])] = 0
            if advantage := utility(rollout) - statistics.mean(utility(r) for r in group for _ in r["reads"]):
                start, end = read["identity"]
                part[2, start:end], part[3, start:end] = 1 / (end - start), advantage
                actions += 1
        parts.append(part)
    whole = torch.cat(parts, dim=1)
    whole[0] *= whole.shape[1] / whole[0].sum()
    whole[2] *= whole.shape[1] / actions
    return whole


def skillgate(
    model: Any, load_reference: Reference, rollouts: list[Json], selector: float, beta: float, temperature: float
) -> torch.Tensor:
    replies = [reply for rollout in rollouts for reply in rollout["Replies"]]
    now = log_probs(model, replies, temperature)
    ratio = (now - torch.tensor([value for reply in replies for value in reply["LogProbs"]])).exp()

    def policy_gradient(advantage: torch.Tensor) -> torch.Tensor:
        return -torch.minimum(ratio * advantage, ratio.clamp(1 - 0.2, 1 + 0.28) * advantage)

    task_weight, task_advantage, selector_weight, selector_advantage = channels(rollouts)
    d = log_probs(load_reference().requires_grad_(False), replies, temperature) - now
    kl = (d.exp() - d - 1).clamp(-10, 10)
    task, choice = task_weight * policy_gradient(task_advantage), selector_weight * policy_gradient(selector_advantage)
    return torch.mean(task + selector * choice + beta * kl)


LOSSES: dict[str, Callable[..., torch.Tensor]] = {"sft": sft, "dpo": dpo, "skillgate": skillgate}
