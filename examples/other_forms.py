"""One game of random moves in the Gymnasium env, and one in PettingZoo's AEC form."""

import gymnasium

from openra_league.envs import red_alert_v1

with gymnasium.make(red_alert_v1.ID, opponent="bot:siege") as env:
    observation, info = env.reset(seed=1)
    env.action_space.seed(1)
    while "outcome" not in info:
        action = env.action_space.sample(observation["action_mask"])
        observation, reward, terminated, truncated, info = env.step(action)
    print("Gymnasium:", info["outcome"])

turns = red_alert_v1.env()
turns.reset(seed=1)
for number, agent in enumerate(turns.possible_agents):
    turns.action_space(agent).seed(number)
for agent in turns.agent_iter():
    observation, reward, terminated, truncated, info = turns.last()
    if terminated or truncated:
        print(f"AEC, {agent}:", info["outcome"])
        turns.step(None)
    else:
        turns.step(turns.action_space(agent).sample(observation["action_mask"]))
turns.close()
