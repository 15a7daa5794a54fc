"""`evorules solve`."""

from dataclasses import asdict
from pathlib import Path
from typing import Literal

from evorules.cli.progress import progress_bar
from evorules.cli.settings import parse_settings
from evorules.store.output import json_text


def solve(
    environment: str,
    /,
    *,
    model: Literal["xcs", "zcs"] = "xcs",
    episodes: int = 10_000,
    set: tuple[str, ...] = (),
    env_set: tuple[str, ...] = (),
    seed: int = 0,
    target_reward: float | None = None,
    keep_going: bool = False,
    max_rules: int = 50,
    output: Path | None = None,
    plot: Path | None = None,
    json: bool = False,
) -> None:
    """Learn to act in a maze or a Gymnasium environment, and print the policy as rules.

    Parameters
    ----------
    environment
        A maze such as Maze4, a text file that draws one, or a Gymnasium id such as CartPole-v1.
    model
        The kind of agent.
    episodes
        The most episodes to learn from. The last tenth are all greedy, to let the policy settle.
    set
        A parameter of the agent, as NAME=VALUE, such as memory_bits=1. Repeat for more.
    env_set
        An argument of the environment, as NAME=VALUE, such as is_slippery=False. Repeat for more.
    seed
        The same seed gives the same agent.
    target_reward
        Stop once the mean reward is clearly this high. By default the environment's own threshold.
    keep_going
        Play all the episodes, whatever the reward.
    max_rules
        The most rules in the printed policy.
    output
        Save the agent to this file.
    plot
        Draw the learning curve, and a maze's policy, in this .png, .svg or .pdf file.
    json
        Print the figures and the policy as JSON.
    """
    from evorules.agents.environments import make_environment, reward_threshold
    from evorules.agents.mazes import maze_in
    from evorules.agents.xcs import XCSAgent
    from evorules.agents.zcs import ZCSAgent
    from evorules.estimators.catalog import with_parameters
    from evorules.parameters import whole
    from evorules.report.agent_text import score_text, warn_of_aliasing
    from evorules.report.agents import save_plot
    from evorules.store.files import save
    from evorules.store.output import check_destination, check_plot_destination

    check_destination(output, environment)
    check_plot_destination(plot, environment)
    whole("--max-rules", max_rules, 1)
    parameters = {"random_state": seed} | parse_settings(set)
    agent = with_parameters({"xcs": XCSAgent, "zcs": ZCSAgent}[model](), parameters)
    with make_environment(environment, parse_settings(env_set, "--env-set")) as env:
        warn_of_aliasing(agent.prepare(env), env)
        target = reward_threshold(env) if target_reward is None else target_reward
        with progress_bar("Learning") as report:
            agent.learn(
                env,
                episodes,
                n_settling=episodes // 10,
                target_reward=None if keep_going else target,
                callback=lambda _, done, total: report(done, total),
            )
        if output is not None:
            save(agent, output)
        score, policy = agent.evaluate(env), agent.policy(env, max_rules=max_rules)
        if plot is not None:
            save_plot(agent, env, plot)

    if json:
        maze = maze_in(env)
        figures = {"model": type(agent).__name__, "episodes": len(agent.history_)}
        figures |= {"score": asdict(score), "optimal_steps": maze and maze.optimum}
        figures |= {"reward_threshold": reward_threshold(env), "n_rules": len(agent.rules_)}
        print(json_text(figures | {"policy": str(policy).splitlines()}))
    else:
        print(f"{policy}\n\n{score_text(agent, env, score)}")
