import os

import matplotlib.pyplot as plt
import numpy as np
from neighbours import predict

K = 3
SEED = 0

rows = np.loadtxt("points.csv", delimiter=",", skiprows=1)
order = np.random.default_rng(SEED).permutation(len(rows))
train, test = rows[order[:28]], rows[order[28:]]
if not os.path.exists("centre.npy"):
    np.save("centre.npy", train[:, :2].mean(axis=0))
centre = np.load("centre.npy")

guesses = predict(train[:, :2] - centre, train[:, 2], test[:, :2] - centre, K)
score = float((guesses == test[:, 2]).mean())
baseline = float((test[:, 2] == round(train[:, 2].mean())).mean())
offset = float(centre[0])
noise = np.random.rand()

plt.scatter(test[:, 0], test[:, 1], c=guesses)
plt.title(f"K = {K}")
plt.savefig("guesses.png")
