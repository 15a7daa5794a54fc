import json

import pytest

from evorules import load


def test_solve_prints_the_policy_and_saves_the_agent_and_a_plot(cli, tmp_path):
    agent, plot = tmp_path / "agent.json", tmp_path / "maze.svg"
    result = cli("solve", "maze4", "--episodes", 4000, "--output", agent, "--plot", plot)
    assert result.status == 0
    assert " = empty AND " in result.out
    assert " THEN northeast" in result.out
    assert "The optimum is 3.5 steps; the agent takes no more." in result.out
    assert "optimum 3.5" in plot.read_text() and "Greedy moves" in plot.read_text()
    assert "THEN northeast  # prediction" in cli("rules", agent).out
    assert len(load(agent).learning_curve_) == 4000


def test_solve_a_maze_from_a_file_with_zcs(cli, tmp_path):
    (tmp_path / "hall.txt").write_text("#####\n#..F#\n#####\n")
    figures = json.loads(cli("solve", tmp_path / "hall.txt", "--model", "zcs", "--json").out)
    assert figures["score"]["mean_steps"] == figures["optimal_steps"] == 1.5
    assert figures["policy"][-1] == "ELSE east"


def test_solve_stops_at_an_environments_threshold(cli, tmp_path):
    options = "--env-set", "is_slippery=False", "--plot", tmp_path / "curve.png"
    result = cli("solve", "FrozenLake-v1", *options)
    assert "IF cell = " in result.out and "threshold of 0.7 is reached" in result.out
    assert "10,000 episodes" not in result.out


def test_solve_says_when_a_maze_needs_memory(cli):
    assert "memory_bits" in cli("solve", "Maze7", "--episodes", 0).err


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["Maze9"], "The mazes are Woods1"),
        (["no such/file.txt"], "no such/file.txt"),
        (["Pendulum-v1"], "Discrete action space"),
        (["Maze4", "--set", "gama=0.9"], "gamma"),
        (["Maze4", "--env-set", "size=3"], "size"),
        (["Maze4", "--env-set", "size"], "--env-set takes NAME=VALUE"),
        (["Maze4", "--episodes=-1"], "n_episodes"),
        (["Maze4", "--plot", "curve.doc"], ".png"),
    ],
)
def test_mistakes_get_one_message(cli, arguments, message):
    result = cli("solve", *arguments)
    assert (result.status, result.out) == (2, "")
    assert message in result.err
