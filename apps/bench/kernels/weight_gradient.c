#include "weight_gradient.h"

void backward_weights(layer l)
{
    int o, i, b;
    for(o = 0; o < l.out_features; ++o){
        for(b = 0; b < l.batch; ++b){
            l.bias_updates[o] += l.delta[b*l.out_features + o];
        }
        for(i = 0; i < l.in_features; ++i){
            float g = 0;
            for(b = 0; b < l.batch; ++b){
                g += l.delta[b*l.out_features + o] * l.input[b*l.in_features + i];
            }
            l.weight_updates[o*l.in_features + i] += g / l.batch;
        }
    }
}
