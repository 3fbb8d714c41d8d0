// Duktape's second input: keeps accounts, finds paths in a graph and formats a report. ROUNDS is set by js.c.
function Account(name) { this.name = name; this.balance = 0; this.entries = []; }
Account.prototype.post = function (amount, note) {
    this.balance += amount;
    this.entries.push({amount: amount, note: note});
};

function books(seed) {
    var accounts = {}, lines = [];
    for (var i = 0; i < 400; i++) {
        seed = (seed * 75 + 74) % 65537;
        var name = "account " + seed % 23;
        (accounts[name] = accounts[name] || new Account(name)).post(seed % 200 - 90, "item #" + i);
    }
    Object.keys(accounts).sort().forEach(function (name) {
        var credits = accounts[name].entries.filter(function (entry) { return entry.amount > 0; });
        lines.push(name.toUpperCase() + ": " + accounts[name].balance + " in " + credits.length);
    });
    return lines.join("\n").replace(/(\d+) in/g, "$1 from").length + JSON.parse(JSON.stringify(accounts))[name].balance;
}

function paths(size) {
    var distance = [], queue = [0];
    for (var i = 0; i < size; i++)
        distance[i] = i ? -1 : 0;
    for (var next = 0; next < queue.length; next++) {
        var from = queue[next], neighbours = [(from * 2 + 1) % size, (from * 3 + 2) % size, (from + 7) % size];
        for (var k = 0; k < neighbours.length; k++) {
            if (distance[neighbours[k]] < 0) {
                distance[neighbours[k]] = distance[from] + 1;
                queue.push(neighbours[k]);
            }
        }
    }
    return distance[size - 1];
}

function divisor(a, b) { return b ? divisor(b, a % b) : a; }

var check = 0;
for (var round = 0; round < +ROUNDS; round++) {
    check += books(round) + paths(700);
    for (var n = 1; n < 300; n++)
        check += divisor(n * 7919, 10007 + round);
}
print(check);
